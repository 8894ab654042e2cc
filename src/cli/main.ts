#!/usr/bin/env node
// The `broadhead` command. Each subcommand loads only when it is asked for.

import { messageOf, suggest } from "../errors.js";

interface Command {
  readonly usage: string;
  readonly summary: string;
  /** `run` takes the arguments after the command's name. It throws, or returns an exit status, to fail. */
  load(): Promise<{ run(args: string[]): unknown }>;
}

const commands: Record<string, Command> = {
  build: {
    usage: "",
    summary: "Compile the addon and the generic kernels, if npm did not run the package's install script",
    load: () => import("./build.js"),
  },
  install: {
    usage: "[--user | --sys-prefix | --prefix DIR] [--python PATH]",
    summary: "Make the kernel known to Jupyter",
    load: () => import("./install.js"),
  },
  doctor: {
    usage: "[--report [FUNCTION ...]]",
    summary:
      "Check the devices, compiler, Python link and cache. --report also tests and times them, and writes a file",
    load: () => import("./doctor.js"),
  },
  calibrate: {
    usage: "[--rows MOST]",
    summary: "Measure from how many rows on the GPU is faster than the CPU, and route by that",
    load: () => import("./calibrate.js"),
  },
  warm: {
    usage: "",
    summary: "Compile the generic kernels of everyday queries, as installing does",
    load: () => import("./warm.js"),
  },
};

function help(names: string[]): string {
  const lines = names.map((name) => `  broadhead ${name} ${commands[name].usage}\n      ${commands[name].summary}`);
  return ["Usage:", ...lines].join("\n");
}

const [name = "help", ...args] = process.argv.slice(2);
const asksForHelp = (word: string): boolean => word === "--help" || word === "-h";
try {
  if (name === "help" || asksForHelp(name)) console.log(help(Object.keys(commands)));
  else if (!Object.hasOwn(commands, name)) {
    throw new Error(`There is no command ${JSON.stringify(name)}. ${suggest(name, Object.keys(commands))}`);
  } else if (args.some(asksForHelp)) console.log(help([name]));
  else {
    const status = await (await commands[name].load()).run(args);
    if (typeof status === "number") process.exitCode = status;
  }
} catch (error) {
  console.error(`broadhead: ${messageOf(error)}`);
  process.exitCode = 1;
}
