// Which columns a string at the cursor can name. The chain of verbs around it is followed on a table without rows, by
// a small interpreter that runs only the engine's own verbs, and never the user's functions.

import { type AnyNode, type CallExpression, type Program, tokenizer } from "acorn";
import type { Table } from "../src/index.js";
import { loadedEngine } from "../src/kernel-api.js";
import { childrenOf, parseJavaScript } from "./cells/syntax.js";
import { variables } from "./cells/variables.js";

/** The verbs of a table that only make another table. Those such as `write` and `dispose` must never run. */
const VERBS = new Set(
  "filter select withColumns drop rename groupBy agg join joinAsof unique sort head tail slice topK unpivot explode".split(
    " ",
  ),
);
/** The functions of `bh` that only make an expression. */
const MAKERS = new Set("col lit countAll when and or not".split(" "));
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };

/** The code before the cursor, with its open string and brackets closed. */
function parseUnfinished(code: string, quote: string): Program {
  const open: string[] = [];
  for (const { type } of tokenizer(code + quote, { ecmaVersion: "latest", sourceType: "module" })) {
    if (type.label === "${") open.push("}");
    else if (type.label in CLOSERS) open.push(CLOSERS[type.label]);
    else if (type.label === open.at(-1)) open.pop();
  }
  return parseJavaScript(code + quote + open.reverse().join(""));
}

export function isFrame(value: unknown): value is Table {
  const engine = loadedEngine();
  return engine !== undefined && (value instanceof engine.Table || value instanceof engine.Stream);
}

class Unknown extends Error {}

class Chains {
  /** The cell's own variables, whose declarations may not have run yet. */
  readonly #declared = new Map<string, unknown>();
  readonly #made: Partial<Disposable>[] = [];

  constructor(readonly engine: NonNullable<ReturnType<typeof loadedEngine>>) {}

  declare(program: Program): void {
    for (const statement of program.body.slice(0, -1)) {
      for (const { id, init } of statement.type === "VariableDeclaration" ? statement.declarations : []) {
        const value = init && this.attempt(init);
        if (id.type === "Identifier" && value !== undefined) this.#declared.set(id.name, value);
      }
    }
  }

  attempt(node: AnyNode): unknown {
    try {
      return this.#evaluate(node);
    } catch {
      return undefined;
    }
  }

  /** The columns of the nearest table that the chain has made or started from. */
  columnsOf(node: AnyNode): string[] | undefined {
    const value = this.attempt(node);
    if (isFrame(value)) return value.columnNames;
    const before = node.type === "CallExpression" ? node.callee : node.type === "MemberExpression" && node.object;
    const names = before ? this.columnsOf(before) : undefined;
    // Of a verb that could not be followed, the keys of its objects are likely to be new columns.
    const objects = node.type === "CallExpression" && value === undefined ? node.arguments : [];
    const keys = objects.flatMap((object) => (object.type === "ObjectExpression" ? object.properties : []));
    return (
      names && [
        ...names,
        ...keys.flatMap((key) => (key.type === "Property" && key.key.type === "Identifier" ? key.key.name : [])),
      ]
    );
  }

  #keep(value: unknown): unknown {
    if (isFrame(value)) this.#made.push(value);
    return value;
  }

  #variable(name: string): unknown {
    if (this.#declared.has(name)) return this.#declared.get(name);
    if (!variables.has(name)) throw new Unknown();
    const value = variables.get(name);
    if (isFrame(value)) return this.#keep(value instanceof this.engine.Stream ? value.reader().empty() : value.head(0));
    const isPlain = (item: unknown): boolean =>
      Object(item) !== item || item instanceof Date || item instanceof this.engine.Expr;
    if (isPlain(value) || (Array.isArray(value) && value.length < 1000 && value.every(isPlain))) return value;
    throw new Unknown();
  }

  #call({ callee, arguments: given }: CallExpression): unknown {
    const args = (): unknown[] => given.map((argument) => this.#evaluate(argument));
    const named = callee.type === "MemberExpression" && !callee.computed ? callee.property : callee;
    if (named.type !== "Identifier") throw new Unknown();
    const { name } = named;
    const { engine } = this;
    if (callee.type !== "MemberExpression" || (callee.object.type === "Identifier" && callee.object.name === "bh")) {
      if (MAKERS.has(name)) return Reflect.apply(Reflect.get(engine, name), undefined, args());
      throw new Unknown();
    }
    const receiver = this.#evaluate(callee.object) as object;
    // These keep the columns, whatever their arguments are.
    if (isFrame(receiver) && /^(filter|sort|head|slice|collect)$/.test(name)) return receiver;
    const isVerb = (isFrame(receiver) || receiver instanceof engine.GroupBy) && VERBS.has(name);
    if (!isVerb && !(receiver instanceof engine.Expr)) throw new Unknown();
    return this.#keep(Reflect.apply(Reflect.get(receiver, name), receiver, args()));
  }

  #evaluate(node: AnyNode): unknown {
    switch (node.type) {
      case "Literal":
        return node.value;
      case "Identifier":
        return this.#variable(node.name);
      case "AwaitExpression":
        return this.#evaluate(node.argument);
      case "UnaryExpression":
        if (node.operator !== "-") throw new Unknown();
        return -Number(this.#evaluate(node.argument));
      case "ArrayExpression":
        return node.elements.map((element) => element && this.#evaluate(element));
      case "ObjectExpression":
        return Object.fromEntries(
          node.properties.map((property) => {
            if (property.type !== "Property") throw new Unknown();
            const { key, computed, value } = property;
            return [key.type === "Identifier" && !computed ? key.name : this.#evaluate(key), this.#evaluate(value)];
          }),
        );
      case "CallExpression":
        return this.#call(node);
      default:
        throw new Unknown();
    }
  }

  [Symbol.dispose](): void {
    for (const made of this.#made) made[Symbol.dispose]?.();
  }
}

/** The calls whose arguments hold the offset, innermost first. */
function callsAround(node: AnyNode, offset: number): CallExpression[] {
  const inner = childrenOf(node).find(({ start, end }) => start < offset && offset <= end);
  const isAround = node.type === "CallExpression" && node.callee.end < offset;
  return [...(inner ? callsAround(inner, offset) : []), ...(isAround ? [node] : [])];
}

/** `code` ends at the cursor, inside a string that `quote` opened. Undefined if no table's verb is being called there. */
export function columnsInChain(code: string, quote: string): string[] | undefined {
  const engine = loadedEngine();
  if (!engine) return undefined;
  let program: Program;
  try {
    program = parseUnfinished(code, quote);
  } catch {
    return undefined; // It has type syntax, or a mistake.
  }
  using chains = new Chains(engine);
  chains.declare(program);
  for (const { callee, arguments: given } of callsAround(program, code.length)) {
    const names = chains.columnsOf(callee);
    // The keys of a join may be the other table's.
    const other = given.length > 1 ? chains.attempt(given[0]) : undefined;
    if (names) return [...names, ...(isFrame(other) ? other.columnNames : [])];
  }
  return undefined;
}
