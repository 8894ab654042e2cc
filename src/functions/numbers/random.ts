import { randomBytes } from "node:crypto";
import { oneChunk } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { mapValues } from "../../primitives/map.js";
import { apply, parameter, position } from "../../primitives/rows/row-expr.js";
import { type Declaration, vectorFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";

function readSeed(given: unknown): bigint | "system" | undefined {
  if (given === "system") return given;
  return typeof given === "bigint" || Number.isInteger(given) ? BigInt.asUintN(64, BigInt(given as number)) : undefined;
}

export const random: Declaration = vectorFunction({
  name: "random",
  doc: "Uniform float64 values from 0 up to 1. One seed gives one stream on every device.",
  args: [],
  signatures: [[]],
  options: optionsClass("RandomOptions", {
    length: option.count("How many values."),
    initializer: option.other(
      'A whole number as the seed, or "system".',
      'number | bigint | "system"',
      readSeed,
      "system",
    ),
  }),
  run(_, { length, initializer }) {
    const seed = initializer === "system" ? randomBytes(8).readBigUInt64LE() : initializer;
    const value = apply({ name: "op_random", shader: "numbers/random" }, [position, parameter(seed)], types.float64);
    return oneChunk(mapValues(value, { length }));
  },
});
