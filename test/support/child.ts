import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { root } from "../../scripts/shell.js";

/**
 * A function's text, to be run in another process or thread. Vitest rewrites `import()` and every use of an imported
 * name into names that exist only in the test's module, so such a function is refused.
 */
export function sourceOf(work) {
  const source = String(work);
  if (/__vite?_/.test(source)) {
    throw new Error(`A function that is sent as text can use no import. Use process.getBuiltinModule in:\n${source}`);
  }
  return source;
}

/**
 * Calls `work(bh, ...args)` in a new process on the CPU, and gives its `value`, by way of JSON, and its `stderr`.
 * `work` is sent as text, so it sees none of the caller's variables. `launcher` is a command that Node's is added to.
 */
export async function inChild(work, { args = [], env = {}, launcher = [] } = {}) {
  const script = `console.log(JSON.stringify(await (${sourceOf(work)})(await import("broadhead"), ...${JSON.stringify(args)})))`;
  const [program, ...words] = [...launcher, process.execPath, "--input-type=module", "-e", script];
  const options = { cwd: root, env: { ...process.env, BROADHEAD_DEVICE: "cpu", ...env } };
  const { stdout, stderr } = await promisify(execFile)(program, words, options);
  return { value: JSON.parse(stdout), stderr };
}
