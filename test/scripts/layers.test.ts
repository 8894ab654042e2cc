import assert from "node:assert/strict";
import { test } from "vitest";
import { layerFaults } from "../../scripts/layers.js";

test("imports that point down, sideways or to packages pass", () => {
  const text = `import a from "../device/buffer.js"; import b from "./type.js"; import "../errors.js"; import "node:fs";`;
  assert.deepEqual(layerFaults("src/arrow/data.ts", text), []);
  assert.deepEqual(layerFaults("kernel/wire/socket.ts", `import "../../src/kernel-api.js"; import "../main.js";`), []);
});

for (const [file, text, reason] of [
  ["src/arrow/data.ts", `import { a } from "../frame/column.js";`, /higher layer/],
  ["src/arrow/data.ts", `import type { A } from "#src/functions/index.js";`, /higher layer/],
  ["src/frame/table.ts", `const link = await import("../python/index.js");`, /higher layer/],
  ["src/device/cpu.ts", `export * from "broadhead";`, /higher layer/],
  ["src/errors.ts", `import "./device/cpu.js";`, /higher layer/],
  ["src/cli/main.ts", `import "../../kernel/main.js";`, /outside src/],
  ["src/novel/a.ts", `import "../errors.js";`, /new folder/],
  ["kernel/main.ts", `import "../src/frame/table.js";`, /only through/],
]) {
  test(`${file} may not ${text}`, () => assert.match(layerFaults(file, text).join(), reason));
}
