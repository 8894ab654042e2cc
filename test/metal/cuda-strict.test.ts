import assert from "node:assert/strict";
import { test } from "vitest";
import { buildModule } from "#src/device/module.js";
import { nvrtcCompiler } from "#src/device/nvrtc.js";
import { compilerFaults } from "../../scripts/check-metal/shaders.js";
import { cudaStrictDialect } from "../support/devices.js";

test("NVRTC compiles strict mode, and refuses what Metal lacks", (t) => {
  let compiler;
  try {
    compiler = nvrtcCompiler({ architecture: 90, driver: 13 });
  } catch (error) {
    return t.skip(error.message);
  }
  const faults = (module) => String(compilerFaults({ dialect: cudaStrictDialect, compiler }, [module]));
  const planted = (code) =>
    buildModule("../test/metal/shaders/limits.metal", {}, { includes: [], types: "", members: [], code });
  assert.equal(faults(buildModule("gpu/self_check.metal", {})), "");
  assert.match(faults(planted("struct Shared { uint words[8193]; };")), /32 KB/);
  assert.match(faults(planted("struct Shared { double x; };")), /Metal_has_no_double/);
  assert.match(
    faults(planted("struct Shared {}; inline void f(atomic_uint* p) { add_to_pair(p, 1); }")),
    /add_to_pair/,
  );
});
