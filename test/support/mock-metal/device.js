// The metal device with only Metal itself replaced: a second copy of the addon, linked with mock_api.cc.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { addonPart, packageRoot } from "#src/device/addon.js";
import { GROUP_SIZE } from "#src/device/device.js";
import { digest } from "#src/device/digest.js";
import { openMetal } from "#src/device/metal.js";
import { builtOnce } from "../built-once.js";
import { emulatorCompiler, emulatorDialect } from "../emulator/compiler.js";

const at = (path) => join(packageRoot, path);
const SOURCES = [
  "native/addon.cc",
  "native/metal/metal.cc",
  "native/metal/metal_queue.cc",
  "test/support/mock-metal/mock_api.cc",
];
const OTHER_INPUTS = [
  "native/metal/metal_api.h",
  "native/metal/metal_queue.h",
  "test/support/emulator/launch.h",
  "build/Release/broadhead.node",
];
const DEFINES = ["BROADHEAD_METAL", "NAPI_EXPERIMENTAL", "NAPI_CPP_EXCEPTIONS", "NODE_ADDON_API_CPP_EXCEPTIONS_ALL"];

/** The folder above Node's include/: its own, or where node-gyp put a download. */
export function nodeFolder() {
  return JSON.parse(readFileSync(at("build/config.gypi"), "utf8").replace(/^#.*/, "")).variables.nodedir;
}

function build(output) {
  const built = at("build/Release/obj.target/broadhead/native");
  const objects = readdirSync(built, { recursive: true }).filter((name) => /^(?!addon|metal).*\.o$/.test(name));
  const napi = dirname(createRequire(import.meta.url).resolve("node-addon-api"));
  const flags = [
    ...["-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden", "-w", "-o", output],
    ...DEFINES.map((name) => `-D${name}`),
    ...[at("native/metal"), napi, join(nodeFolder(), "include/node")].map((folder) => `-I${folder}`),
    ...(process.platform === "darwin" ? ["-undefined", "dynamic_lookup"] : []),
    ...objects.map((name) => join(built, name)),
  ];
  // As one unit, so that Node's headers are parsed once.
  const input = SOURCES.map((path) => `#include "${at(path)}"\n`).join("");
  execFileSync("sh", ["-c", `${addonPart("cpu").compiler} "$@" -x c++ -`, "sh", ...flags], { input });
}

let native;

/** The addon's Metal part, over the mock. */
export function mockNative() {
  if (native) return native;
  const addon = { exports: {} };
  process.dlopen(
    addon,
    builtOnce(digest(...[...SOURCES, ...OTHER_INPUTS].map((path) => readFileSync(at(path)))), build),
  );
  native = addon.exports.metal;
  return native;
}

/** `changes` replaces functions of the addon's Metal part. */
export function openMockMetal(changes = {}) {
  const mock = { ...mockNative(), ...changes };
  const load = (path, symbol) => mock.pipeline(mock.compile([path])[0], symbol, GROUP_SIZE);
  return openMetal(mock, { dialect: emulatorDialect, compiler: { ...emulatorCompiler(), load } });
}
