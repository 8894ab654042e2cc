// Writes a TypeScript program that uses all that a package declares: each export, member, overload, option and choice.
// It names only what users can name, so it still compiles when a method moves to a base class or a type gets wider.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

export const COMPILER_OPTIONS = {
  target: ts.ScriptTarget.ES2023,
  lib: ["lib.es2023.d.ts", "lib.esnext.disposable.d.ts"],
  module: ts.ModuleKind.NodeNext,
  types: ["node"],
  strict: true,
  skipLibCheck: true,
  noEmit: true,
};

/** A union of more types than this is passed as one value, and not in a call for each. */
const MOST_ALTERNATIVES = 6;
/** A longer type is written once, under a name. */
const LONGEST_TYPE = 60;

const HEADER = `// Recorded by test/release/record.js. It is type-checked and never run.
import * as bh from "broadhead";
declare function the<T>(): T;`;

/** `folder` holds a built package. */
export function programUsing(folder) {
  const entry = join(folder, JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).exports["."].types);
  const program = ts.createProgram([entry], COMPILER_OPTIONS);
  const checker = program.getTypeChecker();
  const exported = new Map(
    checker
      .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))
      .map((symbol) => [symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol, symbol]),
  );
  const aliases = new Map();
  const lines = new Set();

  const fileOf = (symbol) => symbol?.declarations?.[0]?.getSourceFile().fileName ?? "";
  const isOwn = (symbol) => fileOf(symbol).startsWith(join(folder, "dist"));
  const isClass = (type) => Boolean(type.symbol?.flags & ts.SymbolFlags.Class);
  const isOptional = (symbol) => Boolean(symbol.flags & ts.SymbolFlags.Optional);
  const partsOf = (type) => (type.isUnion() ? type.types : [type]);
  const boundOf = (type) =>
    type.isTypeParameter() ? (checker.getBaseConstraintOfType(type) ?? checker.getUnknownType()) : type;
  const membersOf = (type) => checker.getPropertiesOfType(type).filter((each) => isOwn(each) && !/^#/.test(each.name));

  // A union of records, such as DataType, refers to itself, so it is written by its name.
  const namedUnions = [...exported.keys()]
    .filter((symbol) => symbol.flags & ts.SymbolFlags.TypeAlias)
    .map((symbol) => [`bh.${exported.get(symbol).name}`, checker.getDeclaredTypeOfSymbol(symbol)])
    .filter(([, type]) => type.isUnion() && type.types.every((part) => isOwn(part.symbol) && !isClass(part)));
  const unionHolding = (type) => namedUnions.find(([, union]) => union.types.includes(type))?.[0];

  /** Whether it is an object of the package's that callers write as a literal. */
  const isRecord = (type) =>
    Boolean(type.flags & ts.TypeFlags.Object) && !isClass(type) && !unionHolding(type) && membersOf(type).length > 0;

  function unionText(types) {
    const texts = new Set(types.map(textOf));
    if (texts.has("true") && texts.has("false")) {
      texts.add("boolean").delete("true");
      texts.delete("false");
    }
    const text = [...texts].join(" | ");
    if (text.length <= LONGEST_TYPE) return text;
    if (!aliases.has(text)) aliases.set(text, `T${aliases.size + 1}`);
    return aliases.get(text);
  }

  function textOf(given) {
    const type = boundOf(given);
    if (type.isUnion()) return unionText(type.types);
    if (!(type.flags & ts.TypeFlags.Object)) return checker.typeToString(type);
    if (unionHolding(type)) return unionHolding(type);
    if (isClass(type) && exported.has(type.symbol)) return `bh.${exported.get(type.symbol).name}`;
    const inside = () => (type.objectFlags & ts.ObjectFlags.Reference ? checker.getTypeArguments(type) : []);
    if (checker.isTupleType(type))
      return `${type.target.readonly ? "readonly " : ""}[${inside().map(textOf).join(", ")}]`;
    if (isRecord(type)) {
      const fields = membersOf(type).map(
        (each) => `${each.name}${isOptional(each) ? "?" : ""}: ${textOf(checker.getTypeOfSymbol(each))}`,
      );
      return `{ ${fields.join("; ")} }`;
    }
    const [signature] = type.getCallSignatures();
    if (signature) {
      const parameters = signature.parameters.map((each) => `${each.name}: ${textOf(checker.getTypeOfSymbol(each))}`);
      return `((${parameters.join(", ")}) => ${textOf(signature.getReturnType())})`;
    }
    if (type.getStringIndexType()) return `Record<string, ${textOf(type.getStringIndexType())}>`;
    if (fileOf(type.symbol).includes("/apache-arrow/")) return `import("apache-arrow").${type.symbol.name}`;
    const parameters = inside().slice(0, type.target?.typeParameters?.length ?? 0);
    return type.symbol.name + (parameters.length > 0 ? `<${parameters.map(textOf).join(", ")}>` : "");
  }

  const definedParts = (type) => partsOf(boundOf(type)).filter((part) => !(part.flags & ts.TypeFlags.Undefined));

  /** A literal with every field, because the compiler refuses an unknown field only in a literal. */
  function literalOf(record) {
    const fields = membersOf(record).map(
      (field) => `${field.name}: the<${unionText(definedParts(checker.getTypeOfSymbol(field)))}>()`,
    );
    return `{ ${fields.join(", ")} }`;
  }

  /** Expressions that between them have every type that `type` allows. */
  function valuesOf(type) {
    const [element] = checker.isArrayType(type) ? checker.getTypeArguments(type) : [];
    if (element?.isTypeParameter()) return valuesOf(element).map((value) => `[${value}]`);
    const others = definedParts(type).filter((part) => !isRecord(part));
    const texts = [...new Set(others.map(textOf))];
    const asOne = texts.length > MOST_ALTERNATIVES || others.some((part) => part.flags & ts.TypeFlags.Literal);
    const values = (asOne ? [unionText(others)] : texts).map((text) => `the<${text}>()`);
    return [...values, ...definedParts(type).filter(isRecord).map(literalOf)];
  }

  /** Lists that between them have each value in each position. */
  function listsOf(types) {
    const values = types.map(valuesOf);
    const count = Math.max(1, ...values.map((some) => some.length));
    return Array.from({ length: count }, (_, i) => values.map((some) => some[i % some.length]).join(", "));
  }

  function argumentLists({ parameters }) {
    const typesOf = (some) => some.map((each) => checker.getTypeOfSymbol(each));
    const rest = parameters.find((each) => ts.isRestParameter(each.valueDeclaration));
    const fixed = parameters.filter((each) => each !== rest);
    const required = fixed.filter((each) => !checker.isOptionalParameter(each.valueDeclaration));
    const tails = (rest ? partsOf(checker.getTypeOfSymbol(rest)) : []).map((list) => {
      const elements = checker.getTypeArguments(list);
      return checker.isTupleType(list) ? elements : [elements[0], elements[0]];
    });
    return [typesOf(required), typesOf(fixed), ...tails.map((tail) => [...typesOf(fixed), ...tail])].flatMap(listsOf);
  }

  /** Writes uses of an expression: its calls, its members, or else the type that it must have. */
  function use(expression, type) {
    const signatures = type.getCallSignatures();
    for (const signature of signatures) {
      const lists = argumentLists(signature);
      for (const list of lists) use(`${expression}(${list})`, boundOf(signature.getReturnType()));
      if (signature.typeParameters) lines.add(`${expression}<any>(${lists[0]});`);
    }
    if (signatures.length > 0) return;
    if (exported.has(type.symbol)) lines.add(`${expression} satisfies bh.${exported.get(type.symbol).name};`);
    else if (!type.isUnion() && !unionHolding(type) && membersOf(type).length > 0) useMembers(expression, type);
    else lines.add(`${expression} satisfies ${textOf(type)};`);
  }

  function useMembers(expression, type) {
    for (const member of membersOf(type)) {
      const { name } = member.declarations[0];
      const access = ts.isComputedPropertyName(name) ? name.getText() : `.${member.name}`;
      use(expression + access, checker.getTypeOfSymbol(member));
    }
  }

  for (const [symbol, { name, declarations }] of exported) {
    if (symbol.flags & ts.SymbolFlags.Value && !ts.isTypeOnlyExportDeclaration(declarations[0])) {
      const value = checker.getTypeOfSymbol(symbol);
      lines.add(`bh.${name};`);
      if (!isClass(value)) use(`bh.${name}`, value);
      for (const signature of value.getConstructSignatures()) {
        if (signature.declaration && ts.getCombinedModifierFlags(signature.declaration) === ts.ModifierFlags.None)
          for (const list of argumentLists(signature)) lines.add(`new bh.${name}(${list});`);
      }
    }
    if (!(symbol.flags & ts.SymbolFlags.Type)) continue;
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    if (type.isUnion()) {
      const isNamed = unionHolding(type.types[0]) === `bh.${name}`;
      for (const value of isNamed ? type.types.map(literalOf) : valuesOf(type))
        lines.add(`(${value}) satisfies bh.${name};`);
    } else if (membersOf(type).every(isOptional)) lines.add(`(${literalOf(type)}) satisfies bh.${name};`);
    else useMembers(`the<bh.${name}>()`, type);
  }
  return [HEADER, ...Array.from(aliases, ([text, name]) => `type ${name} = ${text};`), ...lines, ""].join("\n");
}
