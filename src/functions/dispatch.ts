// Checking a call against its declaration.

import { fromValues, holdsExactly } from "../arrow/build.js";
import { type ScalarData, scalarOf } from "../arrow/data.js";
import { type DataType, typeName } from "../arrow/type.js";
import { lasting } from "../device/buffer.js";
import { BroadheadError } from "../errors.js";
import { decoded, placeholder, type RowExpr, scalar } from "../primitives/rows/row-expr.js";
import type { Declaration } from "./declaration.js";
import { inClass } from "./type-class.js";

/** How many arguments it must have. */
export function arityOf({ args }: Declaration): number {
  return args.filter((name) => !name.startsWith("*")).length;
}

export function isVariadic({ args }: Declaration): boolean {
  return args.at(-1)?.startsWith("*") ?? false;
}

/** Variadic functions nest their arguments, which the stack must be able to follow. */
const MOST_ARGUMENTS = 1000;

export function checkArity(declaration: Declaration, given: number): void {
  if (given > MOST_ARGUMENTS) {
    const fault = `${declaration.name} got ${given} arguments, but the limit is ${MOST_ARGUMENTS}`;
    throw new BroadheadError("capacity", `${fault}. Call it on parts of them.`);
  }
  const arity = arityOf(declaration);
  if (isVariadic(declaration) ? given >= arity : given === arity) return;
  const wanted = `${isVariadic(declaration) ? "at least " : ""}${arity} argument${arity === 1 ? "" : "s"}`;
  throw new BroadheadError(
    "type",
    `${declaration.name} takes ${wanted} (${declaration.args.join(", ")}), but got ${given}.`,
  );
}

export function accepts({ signatures }: Declaration, types: readonly DataType[]): boolean {
  return signatures.some((signature) => types.every((type, i) => inClass(type, signature[i] ?? signature.at(-1))));
}

/** The error for argument types that a function has no form for. */
export function noKernel(name: string, types: readonly DataType[], remedy = ""): BroadheadError {
  const given = types.map(typeName).join(", ");
  return new BroadheadError(
    "unsupported",
    `${name} has no kernel matching input types (${given}). ${remedy}`.trimEnd(),
  );
}

/** The arguments in types that one of the signatures takes. */
export function matched(declaration: Declaration, args: readonly RowExpr[]): readonly RowExpr[] {
  checkArity(declaration, args.length);
  const fits = (candidates: readonly RowExpr[]): boolean =>
    accepts(
      declaration,
      candidates.map(({ type }) => type),
    );
  if (fits(args)) return args;
  const plain = args.map(decoded);
  if (fits(plain)) return plain;
  for (const { type } of plain.filter((arg) => arg.type.id !== "null").reverse()) {
    const typed = plain.map((arg) => (arg.type.id === "null" ? scalar(fromValues([null], type)) : arg));
    if (fits(typed)) return typed;
  }
  const taken = declaration.signatures.map((signature) => `(${signature.join(", ")})`).join(", ");
  const types = args.map(({ type }) => type);
  throw noKernel(declaration.name, types, `It takes ${taken}.`);
}

/** Loops pass the same few numbers again and again, and building a scalar costs as much as a small call. */
const recentNumbers = new WeakMap<DataType, Map<unknown, ScalarData>>();
const MOST_RECENT_NUMBERS = 64;

function newScalar(value: unknown, others: readonly DataType[]): ScalarData {
  const types = others.map((type) => decoded(placeholder(type)).type);
  const type = types.findLast((type) => holdsExactly(type, value));
  return scalarOf(fromValues([value], type));
}

/** A plain value as a scalar: in the type of the last other argument that holds it exactly, or else in its own. */
export function literalScalar(value: unknown, others: readonly DataType[]): ScalarData {
  // A Map takes -0 for 0.
  if (others.length !== 1 || typeof value !== "number" || Object.is(value, -0)) return newScalar(value, others);
  let recent = recentNumbers.get(others[0]);
  if (!recent || recent.size >= MOST_RECENT_NUMBERS) {
    recent = new Map();
    recentNumbers.set(others[0], recent);
  }
  const scalar = recent.get(value) ?? lasting(() => newScalar(value, others));
  recent.set(value, scalar);
  return scalar;
}
