// Software float64 against the processor's own, bit for bit. Only the payload and sign of a NaN may differ.

import assert from "node:assert/strict";
import { test } from "vitest";
import { DataBuffer, scoped } from "#src/device/buffer.js";
import { onDevice } from "#src/device/current.js";
import { Key } from "#src/device/key.js";
import { preludeOf } from "#src/device/module.js";
import { Shader } from "#src/device/shader.js";
import { shaderFile } from "#src/device/shader-file.js";
import { testDevice, whyAbsent } from "../support/devices.js";
import { describeUnless } from "../support/skip.js";

const ROWS = Number(process.env.BROADHEAD_TEST_FLOATS ?? 2 ** 20);
const SEED = Number(process.env.BROADHEAD_TEST_SEED ?? 1);
const INTEGERS = { int8_t: 7, uchar: 8, short: 15, ushort: 16, int: 31, uint: 32, long: 63, ulong: 64 };

// Converting a float that does not fit is undefined, so only those that fit are tried.
function toInteger([type, bits]) {
  const power = `f64_from_bits(${1023 + bits}ul << 52)`;
  const low = bits % 8 ? `x >= -${power}` : "x > convert<f64>(-1)";
  return [`to ${type}`, `${low} && x < ${power} ? ulong(convert<${type}>(x)) : 0ul`];
}

const OPERATIONS = [
  ...["+", "-", "*", "/"].map((sign) => [`x ${sign} y`, `result(x ${sign} y)`]),
  ...["+=", "-=", "*=", "/="].map((sign) => [`x ${sign} y`, `(x ${sign} y, result(x))`]),
  ...["==", "!=", "<", "<=", ">", ">="].map((sign) => [`x ${sign} y`, `x ${sign} y`]),
  ...["sqrt", "floor", "ceil", "trunc", "rint", "abs"].map((name) => [name, `result(f64_${name}(x))`]),
  ["-x", "result(-x)"],
  ["fma", "result(f64_fma(x, y, z))"],
  ["to float", "x != x ? as_type<uint>(convert<float>(x)) << 1 > 0xff000000u : as_type<uint>(convert<float>(x))"],
  ["from float", "result(convert<f64>(as_type<float>(uint(bits >> 32))))"],
  ["to bool", "convert<bool>(x)"],
  ["from bool", "result(convert<f64>(bool(bits & 1)))"],
  ...Object.entries(INTEGERS).map(toInteger),
  ...Object.keys(INTEGERS).map((type) => [`from ${type}`, `result(convert<f64>(${type}(bits)))`]),
];

const code = `
inline ulong result(f64 x) { return f64_bits(x) << 1 > 0x7fful << 53 ? ~0ul : f64_bits(x); }
inline ulong operate(uint operation, ulong bits, ulong y_bits, ulong z_bits) {
  f64 x = f64_from_bits(bits), y = f64_from_bits(y_bits), z = f64_from_bits(z_bits);
  switch (operation) {
    ${OPERATIONS.map(([, expression], i) => `case ${i}: return ${expression};`).join("\n")}
  }
  return 0;
}`;
const generated = { key: Key.EMPTY, values: [], source: () => ({ includes: [], types: "", members: [], code }) };

const inputs = { x: DataBuffer.allocate(ROWS * 8), y: DataBuffer.allocate(ROWS * 8), z: DataBuffer.allocate(ROWS * 8) };
new Shader("../test/metal/shaders/float64_inputs").run("generate", ROWS, { ...inputs, seed: SEED * 2 ** 32 });

function apply(device, operation) {
  return onDevice(device, () => {
    const out = DataBuffer.allocate(ROWS * 8);
    new Shader("../test/metal/shaders/float64", {}, generated).run("apply", ROWS, { ...inputs, out, operation });
    return out;
  });
}

function compare(device, operation) {
  const [hardware, software] = [apply(testDevice("cpu"), operation), apply(device, operation)];
  if (Buffer.compare(hardware.bytes(), software.bytes()) === 0) return;
  const right = hardware.bytes();
  const row = software.bytes().findIndex((byte, i) => byte !== right[i]) >> 3;
  const hex = (buffer) =>
    buffer
      .view(row * 8, 8)
      .getBigUint64(0, true)
      .toString(16);
  assert.equal(
    hex(software),
    hex(hardware),
    `${Object.values(inputs).map(hex)}: ${hex(software)}, not ${hex(hardware)}`,
  );
}

test("the inputs hold zeros, subnormals, infinities and NaNs by the thousand", () => {
  const x = new Float64Array(inputs.x.bytes().slice().buffer);
  const kinds = [(v) => Object.is(v, -0), (v) => v > 0 && v < 2 ** -1022, (v) => v === Infinity, Number.isNaN];
  for (const kind of kinds) assert.ok(x.filter(kind).length > ROWS / 2000, String(kind));
});

// The emulator holds the same code, but it watches each load and would take a minute over these.
const cpu = testDevice("cpu");
const prelude = preludeOf(cpu.dialect.prelude, new Set(["prelude/base.metal"])).replace(
  shaderFile("prelude/hard_f64.metal").text,
  shaderFile("prelude/soft_f64.metal").text,
);
assert.match(prelude, /struct f64/);
const softCpu = { ...cpu, dialect: { ...cpu.dialect, prelude } };

for (const name of ["cpu", "cuda-strict", "metal"]) {
  describeUnless(whyAbsent(name), `software float64 on ${name}`, () => {
    OPERATIONS.forEach(([operation], i) => {
      test(operation, () => scoped(() => compare(name === "cpu" ? softCpu : testDevice(name), i)));
    });
  });
}
