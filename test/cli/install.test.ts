import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, test } from "vitest";

const main = fileURLToPath(import.meta.resolve("#src/cli/main.js"));
const folder = realpathSync(mkdtempSync(join(tmpdir(), "broadhead install ")));
afterAll(() => rmSync(folder, { recursive: true }));

const venv = join(folder, "venv");
const python = join(venv, "bin/python3");
execFileSync("python3", ["-m", "venv", "--without-pip", venv]);

function broadhead(args, env = {}) {
  const base = { ...process.env, BROADHEAD_PYTHON: "", JUPYTER_DATA_DIR: join(folder, "user") };
  return spawnSync(process.execPath, [main, ...args], { encoding: "utf8", env: { ...base, ...env } });
}
const specIn = (data) => JSON.parse(readFileSync(join(data, "kernels/broadhead/kernel.json"), "utf8"));

test("--user writes a kernelspec that records the chosen Python", () => {
  assert.equal(broadhead(["install", "--user"], { BROADHEAD_PYTHON: python }).status, 0);
  const { argv, language } = specIn(join(folder, "user"));
  assert.deepEqual([argv[0], ...argv.slice(2)], [process.execPath, "{connection_file}", "--python", python]);
  assert.match(argv[1], /kernel\/main\.js$/);
  assert.equal(language, "typescript");
  assert.ok(existsSync(join(folder, "user/labextensions/broadhead/static/entry.js")));
});

test("--sys-prefix and --prefix install into an environment, with its own Python", () => {
  for (const args of [
    ["--sys-prefix", "--python", python],
    ["--prefix", venv],
  ]) {
    rmSync(join(venv, "share"), { recursive: true, force: true });
    assert.equal(broadhead(["install", ...args]).status, 0);
    assert.equal(specIn(join(venv, "share/jupyter")).argv.at(-1), python);
  }
});

test("without any Python the kernelspec is still written", () => {
  const { status, stdout } = broadhead(["install", "--prefix", join(folder, "bare")], { PATH: "" });
  assert.equal(status, 0);
  assert.match(stdout, /No Python was found/);
  assert.equal(specIn(join(folder, "bare/share/jupyter")).argv.length, 3);
});

test("bad arguments get one line that names the cause", () => {
  const prefix = join(folder, "unused");
  for (const [args, message] of [
    [["instal"], /Did you mean "install"/],
    [["install", "--user", "--prefix", prefix], /only one of/],
    [["install", "--prefix", prefix, "--python", "/no/such/python"], /\/no\/such\/python is not a Python/],
    [["install", "--system"], /--system/],
  ]) {
    const { status, stderr } = broadhead(args);
    assert.equal(status, 1);
    assert.match(stderr, message);
    assert.equal(stderr.trim().split("\n").length, 1);
  }
  assert.ok(!existsSync(prefix));
});
