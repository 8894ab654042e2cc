import { apply } from "../../primitives/rows/row-expr.js";
import type { Declaration } from "../declaration.js";
import { numberFunction } from "../numbers/operands.js";
import { inCommonNumeric } from "../numbers/promote.js";

export const floordiv: Declaration = numberFunction({
  name: "floordiv",
  doc: "The quotient of integers, rounded down. A zero divisor gives null.",
  args: ["dividend", "divisor"],
  signatures: [["integer", "integer"]],
  build(args) {
    const operands = inCommonNumeric(args, "floordiv");
    return apply({ name: "op_floor_divide", shader: "numbers/division", nulls: "make" }, operands, operands[0].type);
  },
});
