// Declaring a function's options, and reading what a caller gives for them.

import { inspect } from "node:util";
import { givenType } from "../arrow/parse-type.js";
import type { DataType } from "../arrow/type.js";
import { BroadheadError, suggest } from "../errors.js";

export interface OptionField<T = unknown> {
  readonly kind: "bool" | "integer" | "number" | "string" | "choice" | "type" | "other";
  readonly doc: string;
  /** The TypeScript type that callers write. */
  readonly tsType: string;
  readonly required: boolean;
  readonly default?: T;
  /** In the order of pyarrow's C++ enum, whose numbers its serialised options hold. */
  readonly choices?: readonly string[];
  /** Its name in pyarrow's serialised options, where that is not the keyword's. */
  readonly serializedAs?: string;
  /** Undefined for a value that is not acceptable. */
  read(value: unknown): T | undefined;
}

/** The fields are in camelCase, and in the order of the pyarrow class's parameters. */
export interface OptionsSpec<O = Record<string, unknown>> {
  /** pyarrow's class. */
  readonly className: string;
  readonly fields: { readonly [Name in keyof O]: OptionField<O[Name]> };
}

export function optionsClass<O>(className: string, fields: OptionsSpec<O>["fields"]): OptionsSpec<O> {
  return { className, fields };
}

/** The options that a spec's functions receive. */
export type OptionsOf<Spec> = Spec extends OptionsSpec<infer O> ? O : never;

function fieldOf<T>(kind: OptionField["kind"], tsType: string, read: (value: unknown) => T | undefined) {
  return (doc: string, byDefault?: T): OptionField<T> => ({
    kind,
    doc,
    tsType,
    required: byDefault === undefined,
    default: byDefault,
    read,
  });
}

const numberOf = (value: unknown): number | undefined =>
  typeof value === "number" || typeof value === "bigint" ? Number(value) : undefined;

/** Each takes a description and a default. Without a default, the option is required. */
export const option = {
  bool: fieldOf("bool", "boolean", (value) => (typeof value === "boolean" ? value : undefined)),
  integer: fieldOf("integer", "number", (value) => (Number.isInteger(numberOf(value)) ? Number(value) : undefined)),
  count: fieldOf("integer", "number", (value) => {
    const count = numberOf(value) ?? -1;
    return Number.isInteger(count) && count >= 0 ? count : undefined;
  }),
  number: fieldOf("number", "number", numberOf),
  string: fieldOf("string", "string", (value) => {
    if (value instanceof Uint8Array) return new TextDecoder().decode(value);
    return typeof value === "string" ? value : undefined;
  }),
  type: fieldOf("type", "DataType | string", (value) => {
    const isType = typeof value === "string" || (typeof value === "object" && value !== null && "id" in value);
    return isType ? givenType(value as DataType | string) : undefined;
  }),

  choice<const C extends string>(doc: string, choices: readonly C[], byDefault?: NoInfer<C>): OptionField<C> {
    const read = (value: unknown): C | undefined => choices[numberOf(value) ?? choices.indexOf(value as C)];
    const tsType = choices.map((choice) => JSON.stringify(choice)).join(" | ");
    return { ...fieldOf("choice", tsType, read)(doc, byDefault), choices };
  },

  /** Anything else. Columns and tables arrive as their data, and Python's scalars as `ScalarData`. */
  other<T>(doc: string, tsType: string, read: (value: unknown) => T | undefined, byDefault?: T): OptionField<T> {
    return fieldOf("other", tsType, read)(doc, byDefault);
  },

  /** The same field, but null when it is left out. */
  optional<T>(field: OptionField<T>): OptionField<T | null> {
    return { ...field, required: false, default: null };
  },
};

export function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export type GivenOptions = Readonly<Record<string, unknown>>;

function fieldNamed(caller: string, fields: OptionsSpec["fields"], key: string): string {
  const names = Object.keys(fields);
  const name = names.find((name) => name === camelCase(key) || fields[name].serializedAs === key);
  if (name) return name;
  throw new BroadheadError("type", `${caller} has no option ${JSON.stringify(key)}. ${suggest(key, names)}`);
}

/** Checks the given options, in camelCase or snake_case, and adds the defaults. */
export function readOptions(caller: string, spec: OptionsSpec | undefined, given?: GivenOptions): GivenOptions {
  const fields = spec?.fields ?? {};
  const options: Record<string, unknown> = {};
  for (const [key, value] of given ? Object.entries(given) : []) {
    const name = Object.hasOwn(fields, key) ? key : fieldNamed(caller, fields, key);
    if (value === undefined || value === null) continue;
    const { read, kind, tsType, doc } = fields[name];
    options[name] = read(value);
    if (options[name] === undefined) {
      const wanted = kind === "integer" ? "a whole number in range" : tsType;
      throw new BroadheadError("invalid", `${caller}: ${key} must be ${wanted}, not ${inspect(value)}. ${doc}`);
    }
  }
  for (const name in fields) {
    if (name in options) continue;
    if (fields[name].required)
      throw new BroadheadError("type", `${caller} needs the option ${name}. ${fields[name].doc}`);
    options[name] = fields[name].default;
  }
  return options;
}
