// Writes the types of Column's and Expr's methods from the registry, for the type checker and for the built package.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { inspect } from "node:util";
import { methodName } from "#src/frame/call.js";
import { sharedNames } from "#src/frame/vocabulary/shared-names.js";
import { declarations } from "#src/functions/index.js";
import { camelCase } from "#src/functions/options.js";

const comment = (text) => `/** ${text.replaceAll("*/", "*\\/")} */`;
const RESERVED = new Set(["default", "case", "in", "function"]);
const parameterName = (name) => (RESERVED.has(name) ? `${name}Value` : camelCase(name));

function optionMember([name, { doc, tsType, required, default: byDefault }]) {
  const note = required || byDefault === null ? "" : ` Default: ${inspect(byDefault)}.`;
  return `\n    ${comment(doc + note)}\n    ${name}${required ? "" : "?"}: ${tsType};`;
}

/** The ways to give options: as an object, or the first of them by position. */
function optionForms(fields) {
  if (fields.length === 0) return [[]];
  const object = (some) => {
    const optional = some.every(([, field]) => !field.required);
    return `options${optional ? "?" : ""}: {${some.map(optionMember).join("")}\n  }`;
  };
  const count = Math.max(1, fields.findLastIndex(([, field]) => field.required) + 1);
  const positional = fields.slice(0, count).map(([name, { tsType }]) => `${parameterName(name)}: ${tsType}`);
  return [[object(fields)], count < fields.length ? [...positional, object(fields.slice(count))] : positional];
}

const takesRegExp = ({ name }) => name.includes("_regex") || declarations.has(`${name}_regex`);

function overloads(declaration, argument, result) {
  const { args, doc, options } = declaration;
  const rest = args.at(-1).startsWith("*") ? parameterName(args.at(-1).slice(1)) : undefined;
  const fixed = args.slice(1).flatMap((name) => (name.startsWith("*") ? [] : [`${parameterName(name)}: ${argument}`]));
  const fields = Object.entries(options?.fields ?? {}).map(([name, field]) => [
    name,
    name === "pattern" && takesRegExp(declaration) ? { ...field, tsType: `${field.tsType} | RegExp` } : field,
  ]);
  const forms = optionForms(fields);
  const variadic = [[`...${rest}: ${argument}[]`]];
  if (options) variadic.push([`...${rest}: [...${argument}[], ${forms[0][0].replace(/^options\??: /, "")}]`]);
  return (rest ? variadic : forms).map(
    (form) => `  ${comment(doc)}\n  ${methodName(declaration)}(${[...fixed, ...form].join(", ")}): ${result};`,
  );
}

/** The form that an option of Polars' selects, where Arrow's function has the name already. */
function polarsOverload(declaration, result) {
  const name = methodName(declaration);
  return name in sharedNames
    ? [`  ${comment(sharedNames[name].doc)}\n  ${name}(${sharedNames[name].parameters}): ${result};`]
    : [];
}

const columnResult = ({ kind }) => (kind === "aggregate" ? "Value" : "Column");

const methods = [...declarations.values()].filter(methodName);
const text = `// Generated from the function registry by scripts/generate-methods.js.

import type { DataType } from "../arrow/type.js";
import type { Column } from "./column.js";
import type { Expr } from "./expr.js";
import type { Table } from "./table.js";

/** A column, an array that becomes one, or a plain value. */
export type Operand = Column | ArrayLike<unknown> | number | bigint | boolean | string | Date | Record<string, unknown> | Map<unknown, unknown> | null;

/** An aggregate's plain value, whose type follows the column's. */
export type Value = any;

export interface ColumnMethods {
${methods.flatMap((method) => [...overloads(method, "Operand", columnResult(method)), ...polarsOverload(method, "Column")]).join("\n")}
}

export interface ExprMethods {
${methods.flatMap((method) => [...overloads(method, "(Expr | Operand)", "Expr"), ...polarsOverload(method, "Expr")]).join("\n")}
}
`;

for (const folder of ["src", "dist/src"]) {
  const file = new URL(`../${folder}/frame/methods.d.ts`, import.meta.url);
  if (!existsSync(file) || readFileSync(file, "utf8") !== text) writeFileSync(file, text);
}
