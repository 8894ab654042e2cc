import { typeName } from "../../arrow/type.js";
import { apply } from "../../primitives/rows/row-expr.js";
import type { Declaration } from "../declaration.js";
import { alike } from "../type-class.js";
import { type Describe, numberFunction } from "./operands.js";
import { inCommonNumeric } from "./promote.js";

function onBits(name: string, args: string[], doc: string): Declaration {
  return numberFunction({
    name,
    doc,
    args,
    signatures: alike(args.length, "integer"),
    build(given) {
      const operands = inCommonNumeric(given, name);
      const { type } = operands[0];
      const describe: Describe = ([, count]) =>
        `${name}: shift amount must be >= 0 and less than precision of type ${typeName(type)}, but is ${count}`;
      const faults = name.endsWith("_checked") ? [describe] : undefined;
      return apply({ name: `op_${name}`, shader: "numbers/bitwise", faults }, operands, type);
    },
  });
}

const shifts = (name: string, doc: string): Declaration[] => [
  onBits(name, ["x", "y"], `${doc} A count out of range leaves x as it is.`),
  onBits(`${name}_checked`, ["x", "y"], `${doc} A count out of range is an error.`),
];

export const bitwise: Declaration[] = [
  onBits("bit_wise_and", ["x", "y"], "The bits that are set in both."),
  onBits("bit_wise_or", ["x", "y"], "The bits that are set in either."),
  onBits("bit_wise_xor", ["x", "y"], "The bits that are set in just one."),
  onBits("bit_wise_not", ["x"], "Every bit flipped."),
  ...shifts("shift_left", "x moved up by y bits."),
  ...shifts("shift_right", "x moved down by y bits, keeping its sign."),
];
