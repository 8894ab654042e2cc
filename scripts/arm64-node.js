// Debian's Node for arm64 with its libraries, unpacked into a folder that qemu can take as the root of the system.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.js";

/** Debian 13 is the first to have Node 20. */
const SOURCE =
  "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian trixie main";

/** Returns the folder. apt keeps its lists in one of its own, so the machine's packages are left as they are. */
export function arm64System() {
  const system = join(root, "build/arm64-system");
  if (existsSync(system)) return system;
  const apt = join(root, "build/arm64-apt");
  rmSync(apt, { recursive: true, force: true });
  for (const folder of ["lists/partial", "archives/partial"]) mkdirSync(join(apt, folder), { recursive: true });
  writeFileSync(join(apt, "sources.list"), `${SOURCE}\n`);
  writeFileSync(join(apt, "status"), "");
  const settings = Object.entries({
    "APT::Architecture": "arm64",
    "APT::Architectures": "arm64",
    "Dir::Etc::SourceList": join(apt, "sources.list"),
    "Dir::Etc::SourceParts": "/dev/null",
    "Dir::State::Lists": join(apt, "lists"),
    "Dir::State::status": join(apt, "status"),
    "Dir::Cache": apt,
    "Debug::NoLocking": 1,
  }).map(([name, value]) => `-o${name}=${value}`);
  execFileSync("apt-get", [...settings, "update"]);
  execFileSync("apt-get", [...settings, "install", "--yes", "--download-only", "--no-install-recommends", "nodejs"]);
  const unpacked = join(apt, "system");
  for (const name of readdirSync(join(apt, "archives")).filter((name) => name.endsWith(".deb")))
    execFileSync("dpkg-deb", ["--extract", join(apt, "archives", name), unpacked]);
  symlinkSync("usr/lib", join(unpacked, "lib"));
  renameSync(unpacked, system);
  rmSync(apt, { recursive: true });
  return system;
}
