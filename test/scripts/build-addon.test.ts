import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, vi } from "vitest";
import { buildAddon } from "../../scripts/build-addon.js";
import { filesIn, root } from "../../scripts/shell.js";

/** A checkout with a mock of node-gyp, whose build fails when `fails` says so of its Metal setting. */
function checkout(t, fails) {
  const root = mkdtempSync(join(tmpdir(), "broadhead-build-"));
  t.onTestFinished(() => rmSync(root, { recursive: true }));
  vi.spyOn(console, "error").mockImplementation(() => {});
  mkdirSync(join(root, "build"));
  writeFileSync(join(root, "binding.gyp"), "");
  const built = [];
  let metal;
  const gyp = (command, ...args) => {
    if (command === "configure") {
      metal = !args.includes("-Dmetal=off");
      writeFileSync(join(root, "build/Makefile"), "");
    } else if (fails(metal)) throw new Error(`failed with metal ${metal}`);
    else built.push(metal);
  };
  return { built, build: (platform) => buildAddon(root, gyp, platform), makefile: join(root, "build/Makefile") };
}

test("a Mac builds Metal when it can", (t) => {
  const { build, built } = checkout(t, () => false);
  build("darwin");
  assert.deepEqual(built, [true]);
});

test("when Metal does not build, the rest does, and says so once", (t) => {
  const { build, built } = checkout(t, (metal) => metal);
  build("darwin");
  build("darwin");
  assert.deepEqual(built, [false, false]);
  assert.equal(console.error.mock.calls.length, 1);
});

test("another fault is reported, and does not switch Metal off for later", (t) => {
  const { build, makefile } = checkout(t, () => true);
  assert.throws(() => build("darwin"), /failed with metal true/);
  assert.ok(!existsSync(makefile));
  assert.throws(() => build("linux"), /failed with metal true/);
  assert.equal(console.error.mock.calls.length, 1);
});

test("the addon includes no header of a library that a Node may share, and then does not bring", () => {
  const shared = /#include [<"](uv|ares|openssl|brotli|nghttp2)[./]/;
  const offenders = filesIn(["native"]).filter((path) => shared.test(readFileSync(join(root, path), "utf8")));
  assert.deepEqual(offenders, []);
});
