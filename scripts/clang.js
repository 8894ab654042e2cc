import { fail, succeeds } from "./shell.js";

/** The command of a clang for C++, which is what a Mac compiles the CPU's kernels with. */
export const clang =
  ["clang++-19", "clang++"].find((name) => succeeds(name, "--version")) ??
  fail("This check needs clang. Debian's package is clang-19.");
