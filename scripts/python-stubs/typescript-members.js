// Reads the members of TypeScript's classes from their declarations, as Python's handles take them.
//
// A handle passes its positional arguments on as they are, and its keywords as one last object.

import { fileURLToPath } from "node:url";
import ts from "typescript";
import { inPythonsWords, literalType, pythonName } from "./python.js";

const entry = fileURLToPath(new URL("../../dist/src/api.d.ts", import.meta.url));
const program = ts.createProgram([entry], {
  strict: true,
  module: ts.ModuleKind.NodeNext,
  lib: ["lib.es2023.d.ts"],
  types: [],
});
const checker = program.getTypeChecker();
const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)));

const { BooleanLike, NumberLike, StringLike, Null, Undefined, Never, Void } = ts.TypeFlags;
/** Python waits for what a stream's `agg` gives. */
const CLASSES = { Table: "Table", Column: "Column", Expr: "Expr", Stream: "Stream", AggregatedStream: "Table" };
/** Only JavaScript has a use for these. */
const LEFT_OUT = new Set(["toString", "valueOf", "toJSON", "signal"]);

const partsOf = (type) => (type.isUnion() ? type.types : [type]).filter(({ flags }) => !(flags & (Undefined | Never)));
const commentOf = (symbol) => inPythonsWords(ts.displayPartsToString(symbol.getDocumentationComment(checker)));

function plainType(type) {
  if (type.flags & BooleanLike) return "bool";
  if (type.flags & NumberLike) return "float";
  if (type.flags & StringLike) return "str";
  return type.flags & Null ? "None" : undefined;
}

/** Where TypeScript takes an object, Python takes more: the data, types and scalars of its own libraries. */
function parameterType(parts) {
  if (parts.every((part) => part.isStringLiteral())) return literalType(parts.map(({ value }) => value));
  const names = parts.map(plainType);
  return names.includes(undefined) ? "Any" : [...new Set(names)].join(" | ");
}

function resultType(type, owner) {
  const name = type.symbol?.name;
  if (name === "Promise") return resultType(checker.getTypeArguments(type)[0], owner);
  if (type.isTypeParameter()) return owner;
  if (type.flags & Void) return "None";
  return CLASSES[name] ?? (type.flags & (StringLike | BooleanLike) ? plainType(type) : "Any");
}

/** Each way to give a method's arguments, as a list of `{ name, parts, optional, rest }`. */
function formsOf(signature) {
  const fixed = [];
  for (const symbol of signature.parameters) {
    const [{ name, valueDeclaration }, type] = [symbol, checker.getTypeOfSymbol(symbol)];
    if (valueDeclaration.dotDotDotToken) return partsOf(type).map((list) => [...fixed, ...itemsOf(list, name)]);
    fixed.push({ name, parts: partsOf(type), optional: checker.isOptionalParameter(valueDeclaration) });
  }
  return [fixed];
}

function itemsOf(list, name) {
  const { elementFlags, labeledElementDeclarations } = checker.isTupleType(list) ? list.target : {};
  const items = checker.getTypeArguments(list).map((type, i) => ({
    name: labeledElementDeclarations?.[i]?.name.text ?? name,
    parts: partsOf(type),
    optional: Boolean(elementFlags?.[i] & ts.ElementFlags.Optional),
    rest: !elementFlags || Boolean(elementFlags[i] & ts.ElementFlags.Rest),
  }));
  return items.filter(({ parts }) => parts.length > 0);
}

const isOptions = (type) =>
  (type.aliasSymbol ?? type.symbol)?.name.endsWith("Options") ||
  (type.symbol?.name === "__type" && type.getProperties().length > 0);
const namesColumns = (type) => !(type.flags & StringLike) && type.getStringIndexType() !== undefined;

/** One Python signature that takes all the forms, and a line on each keyword that has a comment. */
function parametersOf(forms) {
  const [keywords, positions] = [new Map(), []];
  let rest;
  let fewest = Number.POSITIVE_INFINITY;
  for (const form of forms) {
    const last = form.at(-1)?.parts ?? [];
    for (const option of last.filter(isOptions).flatMap((type) => type.getProperties())) {
      if (!LEFT_OUT.has(option.name)) keywords.set(option.name, option);
    }
    const given = form.filter(({ parts }) => !parts.every(isOptions));
    const fixed = given.filter((item) => !item.rest);
    rest ??= given.find((item) => item.rest);
    fixed.forEach((item, i) => {
      positions[i] = { name: positions[i]?.name ?? item.name, parts: [...(positions[i]?.parts ?? []), ...item.parts] };
    });
    const needed = fixed.filter(({ optional, parts }) => !optional && !parts.some(isOptions));
    fewest = Math.min(fewest, needed.length);
  }
  const written = (name, parts, optional) => `${pythonName(name)}: ${parameterType(parts)}${optional ? " = ..." : ""}`;
  const slash = positions.findLastIndex(({ name }) => !keywords.has(name)) + 1;
  const isTaken = (name, from, to) => positions.slice(from, to).some((position) => position.name === name);
  const positional = positions.map(({ name, parts }, i) =>
    written(i < slash && keywords.has(name) ? `${name}Given` : name, parts, i >= fewest),
  );
  const named = [...keywords.values()]
    .filter(({ name }) => !isTaken(name, slash))
    .map((option) => written(option.name, partsOf(checker.getTypeOfSymbol(option)), true));
  return {
    parameters: [
      ...(slash > 0 ? positional.toSpliced(slash, 0, "/") : positional),
      ...(rest ? [`*${pythonName(rest.name)}: Any`] : named.length > 0 ? ["*"] : []),
      ...named,
      ...(rest?.parts.some(namesColumns) ? ["**named: Any"] : []),
    ],
    notes: [...keywords.values()].filter(commentOf).map((option) => [pythonName(option.name), commentOf(option)]),
  };
}

function memberOf(symbol, owner) {
  const [name, doc, type] = [pythonName(symbol.name), commentOf(symbol), checker.getTypeOfSymbol(symbol)];
  const signatures = type.getCallSignatures();
  const own = { name, member: symbol.name, doc };
  if (signatures.length === 0) return { ...own, isProperty: true, result: resultType(type, owner) };
  const results = new Set(signatures.map((signature) => resultType(signature.getReturnType(), owner)));
  return { ...own, ...parametersOf(signatures.flatMap(formsOf)), result: results.size === 1 ? [...results][0] : "Any" };
}

/** All but the methods that the function registry declares. */
export function membersOf(owner) {
  const symbol = checker.getAliasedSymbol(exported.find(({ name }) => name === owner));
  const isFromRegistry = ({ declarations }) => declarations?.[0].getSourceFile().fileName.endsWith("methods.d.ts");
  return checker
    .getDeclaredTypeOfSymbol(symbol)
    .getProperties()
    .filter((member) => /^[a-z]/.test(member.name) && !LEFT_OUT.has(member.name) && !isFromRegistry(member))
    .map((member) => memberOf(member, owner));
}
