import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const commandOf = (folder) =>
  join(folder, JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).bin.broadhead);

/** Runs the `broadhead` command of the package in `folder`. */
export function broadhead(folder, args, env = {}) {
  return spawnSync(process.execPath, [commandOf(folder), ...args], {
    encoding: "utf8",
    env: { ...process.env, ...env },
  });
}

/** Each command and each `command --flag` that the help lists. */
export function commandsOf(folder) {
  const usages = [...broadhead(folder, ["--help"]).stdout.matchAll(/^ +broadhead ([\w-]+)(.*)/gm)];
  return usages.flatMap(([, name, usage]) => [
    name,
    ...Array.from(usage.matchAll(/--[\w-]+/g), ([flag]) => `${name} ${flag}`),
  ]);
}
