import { types } from "../../arrow/type.js";
import { apply } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { alike } from "../type-class.js";

function logical(name: string, doc: string, args = ["x", "y"]): Declaration {
  const op = {
    name: `op_${name}`,
    shader: "core/logic",
    nulls: name.endsWith("_kleene") ? "handle" : undefined,
  } as const;
  const signatures = alike(args.length, "bool");
  return rowFunction({ name, doc, args, signatures, build: (operands) => apply(op, operands, types.bool) });
}

export const logic: Declaration[] = [
  logical("and", "Whether both are true; null if either is null."),
  logical("or", "Whether either is true; null if either is null."),
  logical("xor", "Whether just one is true; null if either is null."),
  logical("and_not", "Whether x is true and y is false; null if either is null."),
  logical("invert", "Whether the value is false.", ["values"]),
  logical("and_kleene", "Whether both are true. A null is unknown, so false and null give false."),
  logical("or_kleene", "Whether either is true. A null is unknown, so true and null give true."),
  logical("and_not_kleene", "Whether x is true and y is false. A null is unknown."),
];
