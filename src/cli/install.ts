// `broadhead install`: writes the kernelspec and the JupyterLab extension, and does what npm did not: it builds the
// addon and compiles the generic kernels.

import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { BroadheadError } from "../errors.js";
import { run as build } from "./build.js";

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">
<rect width="64" height="64" rx="10" fill="#3178c6"/><path d="M32 7 51 49 35 41v16h-6V41l-16 8z" fill="#fff"/></svg>
`;

interface Interpreter {
  readonly executable: string;
  readonly prefix: string;
}

function askPython(command: string): Interpreter | undefined {
  const script = "import json, sys; print(json.dumps({'executable': sys.executable, 'prefix': sys.prefix}))";
  const { status, stdout } = spawnSync(command, ["-c", script], { encoding: "utf8" });
  return status === 0 ? JSON.parse(stdout) : undefined;
}

/** The one that was named, or else the prefix's own, or else the one on PATH. */
function findPython(named: string | undefined, prefix: string | undefined): Interpreter | undefined {
  if (named) {
    const python = askPython(named);
    if (!python) throw new BroadheadError("invalid", `${named} is not a Python interpreter that runs.`);
    return python;
  }
  const own = prefix && resolve(prefix, "bin/python3");
  return askPython(own && existsSync(own) ? own : "python3");
}

function userDataFolder(): string {
  const { JUPYTER_DATA_DIR, XDG_DATA_HOME } = process.env;
  if (JUPYTER_DATA_DIR) return JUPYTER_DATA_DIR;
  if (process.platform === "darwin") return join(homedir(), "Library/Jupyter");
  return join(XDG_DATA_HOME || join(homedir(), ".local/share"), "jupyter");
}

export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      user: { type: "boolean" },
      "sys-prefix": { type: "boolean" },
      prefix: { type: "string" },
      python: { type: "string" },
    },
  });
  if ([values.user, values["sys-prefix"], values.prefix].filter(Boolean).length > 1) {
    throw new BroadheadError("invalid", "Give only one of --user, --sys-prefix and --prefix.");
  }
  const python = findPython(values.python ?? process.env.BROADHEAD_PYTHON, values.prefix);
  if (values["sys-prefix"] && !python) {
    throw new BroadheadError("invalid", "--sys-prefix needs a Python: put python3 on PATH, or give --python.");
  }
  const prefix = values["sys-prefix"] ? python?.prefix : values.prefix;
  const data = resolve(prefix ? join(prefix, "share/jupyter") : userDataFolder());
  const folder = join(data, "kernels/broadhead");
  if (!existsSync(new URL("../../../build/Release/broadhead.node", import.meta.url))) build([]);

  // The interpreter is an argument, not part of `env`, so that BROADHEAD_PYTHON can still override it at launch.
  const kernel = fileURLToPath(new URL("../../kernel/main.js", import.meta.url));
  const spec = {
    argv: [process.execPath, kernel, "{connection_file}", ...(python ? ["--python", python.executable] : [])],
    display_name: "TypeScript (Broadhead)",
    language: "typescript",
    interrupt_mode: "message",
    metadata: { debugger: false },
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "kernel.json"), `${JSON.stringify(spec, null, 2)}\n`);
  writeFileSync(join(folder, "logo-svg.svg"), LOGO);
  cpSync(new URL("../../../labextension", import.meta.url), join(data, "labextensions/broadhead"), { recursive: true });
  console.log(`Installed the kernelspec "broadhead" in ${folder}`);
  console.log(python ? `%%python cells will use ${python.executable}` : "No Python was found for %%python cells.");
  // It loads the addon, which may have been built only now.
  (await import("./warm.js")).warmOnce();
}
