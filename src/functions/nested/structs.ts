// Making structs, and taking the members of structs and unions.

import { checkNesting } from "../../arrow/check-type.js";
import { type ArrayData, arrayData, sliceArray } from "../../arrow/data.js";
import { childFields, type DataType, type Field, type Metadata, typeName, types } from "../../arrow/type.js";
import { BroadheadError, suggest } from "../../errors.js";
import { ready } from "../../primitives/columns/ready.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { reduceToHost } from "../../primitives/reduce.js";
import { nullsOf } from "../../primitives/rows/accessors.js";
import { isValid, nullUnless } from "../../primitives/rows/basic-ops.js";
import { apply, column, materialised, parameter, position } from "../../primitives/rows/row-expr.js";
import { countOf } from "../aggregates/nulls.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { materialisedFrom } from "../numbers/operands.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";

function listOption<T>(doc: string, tsType: string, read: (item: unknown) => T | undefined) {
  const readAll = (value: unknown): T[] | undefined => {
    const items = Array.isArray(value) ? value.map(read) : [undefined];
    return items.includes(undefined) ? undefined : (items as T[]);
  };
  return option.other<T[]>(doc, `readonly ${tsType}[]`, readAll, []);
}

/** From an object, or from pairs of texts or of bytes. */
function readMetadata(given: unknown): Metadata | undefined {
  if (typeof given !== "object") return undefined;
  const pairs: (string | Uint8Array)[][] =
    Array.isArray(given) || given instanceof Map ? [...given] : Object.entries(given ?? {});
  return pairs.map((pair) => pair.map((part) => Buffer.from(part).toString("latin1")) as [string, string]);
}

const makeStruct = rowFunction({
  name: "make_struct",
  doc: "A struct of the arguments, without a copy.",
  args: ["*args"],
  signatures: alike(1, "any"),
  options: optionsClass("MakeStructOptions", {
    fieldNames: listOption("The members' names. By default, their positions.", "string", (name) =>
      typeof name === "string" ? name : undefined,
    ),
    fieldNullability: listOption("Whether each may hold nulls.", "boolean", (flag) =>
      typeof flag === "boolean" ? flag : undefined,
    ),
    fieldMetadata: listOption("Each one's metadata.", "Record<string, string>", readMetadata),
  }),
  build(args, { fieldNames, fieldNullability, fieldMetadata }) {
    for (const { length } of [fieldNames, fieldNullability, fieldMetadata]) {
      if (length === 0 || length === args.length) continue;
      throw new BroadheadError(
        "invalid",
        `make_struct was passed ${args.length} arguments, but options for ${length} fields.`,
      );
    }
    const fields = args.map(({ type }, i): Field => {
      const metadata = fieldMetadata[i]?.length ? { metadata: fieldMetadata[i] } : {};
      return { name: fieldNames[i] ?? String(i), type, nullable: fieldNullability[i] ?? true, ...metadata };
    });
    const type = checkNesting({ id: "struct", fields });
    return materialised(type, (length) => {
      const children = args.map((arg) => evaluate(arg, length));
      for (const [i, { name, nullable }] of fields.entries()) {
        if (nullable || !(nullsOf(children[i]) || children[i].type.id === "null")) continue;
        if (reduceToHost([countOf("null", column(children[i]))], { length })[0] === 0n) continue;
        throw new BroadheadError(
          "invalid",
          `make_struct: the field ${JSON.stringify(name)} is not nullable, but has nulls.`,
        );
      }
      return arrayData(type, length, [], undefined, children);
    });
  },
});

type Step = string | number;

function readPath(given: unknown): Step[] | undefined {
  const steps = (Array.isArray(given) ? given : [given]).map((step) =>
    typeof step === "bigint" ? Number(step) : step,
  );
  return steps.every((step) => typeof step === "string" || Number.isInteger(step)) ? steps : undefined;
}

function indexOf(type: DataType, step: Step): number {
  if (!("fields" in type))
    throw new BroadheadError("type", `struct_field: cannot subscript field of type ${typeName(type)}.`);
  const names = type.fields.map(({ name }) => name);
  const index = typeof step === "number" ? step : names.indexOf(step);
  if (index >= 0 && index < names.length && (typeof step === "number" || names.lastIndexOf(step) === index))
    return index;
  const why =
    index >= 0 && typeof step === "string"
      ? "Several have that name."
      : typeof step === "string"
        ? suggest(step, names)
        : "";
  throw new BroadheadError(
    "invalid",
    `struct_field: no single field ${JSON.stringify(step)} in ${typeName(type)}. ${why}`.trim(),
  );
}

/** It is null where the struct is, or where the union holds another member. */
function memberOf(data: ArrayData, index: number): ArrayData {
  const { type, offset, length, buffers, children } = data;
  const own = (buffer: number, of: DataType) => column({ ...arrayData(of, length, [buffers[buffer]]), offset });
  if (type.id === "dense_union" || type.id === "sparse_union") {
    const code = parameter(type.codes[index], types.int8);
    const isMember = apply({ name: "op_has_code", shader: "core/take" }, [own(0, types.int8), code], types.bool);
    if (type.id === "dense_union") return gather(children[index], nullUnless(own(1, types.int32), isMember), length);
    return gather(sliceArray(children[index], offset, length), nullUnless(position, isMember), length);
  }
  const member = sliceArray(children[index], offset, length);
  return nullsOf(data) ? gather(member, nullUnless(position, isValid(column(data))), length) : member;
}

const structField = rowFunction({
  name: "struct_field",
  doc: "A member of a struct or union. It is null where the struct is, or where the union holds another.",
  args: ["values"],
  signatures: alike(1, "struct", "union"),
  options: optionsClass("StructFieldOptions", {
    indices: option.other(
      "The member's name or position, or a path of them.",
      "string | number | readonly (string | number)[]",
      readPath,
    ),
  }),
  build: ([value], { indices }) =>
    indices.reduce((parent, step) => {
      const index = indexOf(parent.type, step);
      return materialisedFrom(parent, childFields(parent.type)[index].type, (data) => memberOf(ready(data), index));
    }, value),
});

export const structs: Declaration[] = [makeStruct, structField];
