// Turns a cell, which is written as a module, into an async function whose top-level names are the notebook's
// variables, and which checks for an interrupt in every loop and after every await. It also checks the operands
// that operators.ts picks.

import type * as Es from "acorn";
import { type Check, operandsToCheck } from "./operators.js";
import { boundNames, childrenOf } from "./syntax.js";
import { suffixFor } from "./variables.js";

export interface Rewritten {
  /** A function of a `CellRuntime`. It resolves to an array that holds the last expression's value, if there is one. */
  readonly script: string;
  /** The names that the cell declares. */
  readonly names: ReadonlySet<string>;
  /** The offset in the cell of an offset in the script. */
  origin(offset: number): number;
}

// The checks also run where `__broadhead` is missing, so a function's source can still be sent to a worker or a browser.
const QUICK_CHECK = 'if(typeof __broadheadFlag==="object"&&__broadheadFlag[0])__broadhead.check();';
const FULL_CHECK = "globalThis.__broadhead?.check();";
const RESUME = "(globalThis.__broadhead?.resume??(v=>v))(";
const OPERAND = "(globalThis.__broadhead?.operand??(v=>v))((";

const literal = JSON.stringify;

/** The statement without its `export`, which means nothing in a cell. */
function unexported(statement: Es.AnyNode): Es.AnyNode[] {
  if (statement.type === "ExportAllDeclaration" || statement.type === "EmptyStatement") return [];
  if (statement.type !== "ExportNamedDeclaration" && statement.type !== "ExportDefaultDeclaration") return [statement];
  const { declaration } = statement;
  if (!declaration) return [];
  if (
    declaration.type === "VariableDeclaration" ||
    (/Declaration/.test(declaration.type) && "id" in declaration && declaration.id)
  ) {
    return [declaration];
  }
  const { start, end } = declaration;
  return [{ type: "ExpressionStatement", expression: declaration as Es.Expression, start, end }];
}

/** The `var` declarations that belong to the top level, however deep in its blocks. */
function topLevelVars(node: Es.AnyNode): Es.VariableDeclaration[] {
  if (node.type === "VariableDeclaration") return node.kind === "var" ? [node] : [];
  return /Function|Class|Expression/.test(node.type) ? [] : childrenOf(node).flatMap(topLevelVars);
}

function namesDeclaredBy(node: Es.AnyNode): string[] {
  switch (node.type) {
    case "VariableDeclaration":
      return node.declarations.flatMap(({ id }) => boundNames(id));
    case "FunctionDeclaration":
    case "ClassDeclaration":
      return boundNames(node.id);
    case "ImportDeclaration":
      return node.specifiers.map(({ local }) => local.name);
    default:
      return [];
  }
}

const nameOf = (node: Es.Identifier | Es.Literal): string => ("name" in node ? node.name : String(node.value));

class Rewriter {
  script = "";
  /** Where each piece of the script starts, the offset that it stands for, and whether it is a copy from there. */
  readonly pieces: [at: number, origin: number, copied: boolean][] = [];
  readonly names: Set<string>;
  readonly #statements: Es.AnyNode[];
  readonly #vars: Set<Es.AnyNode>;
  readonly #operands: Map<Es.AnyNode, Check>;
  /** How far the cell has been copied. */
  #cursor = 0;
  #statementStart = -1;

  constructor(
    readonly code: string,
    program: Es.Program,
  ) {
    this.#operands = operandsToCheck(code, program);
    this.#statements = program.body.flatMap(unexported);
    this.#vars = new Set(this.#statements.flatMap(topLevelVars));
    this.names = new Set([...this.#statements, ...this.#vars].flatMap(namesDeclaredBy));
  }

  cell(): void {
    const rank = ({ type }: Es.AnyNode): number => ["FunctionDeclaration", "ImportDeclaration"].indexOf(type);
    this.#write('(async function(__cell){"use strict";');
    this.#write(`__cell.open(${literal([...this.#vars].flatMap(namesDeclaredBy))});__cell.close(false);`);
    for (const statement of this.#statements.toSorted((a, b) => rank(b) - rank(a))) {
      this.#cursor = statement.start;
      this.#topLevel(statement);
      this.#write(";\n");
    }
    this.#write("})");
  }

  #write(text: string): void {
    this.pieces.push([this.script.length, this.#cursor, false]);
    this.script += text;
  }

  /** Copies the cell up to `offset`, then adds `text`. */
  #insert(offset: number, text: string): void {
    if (offset > this.#cursor) {
      this.pieces.push([this.script.length, this.#cursor, true]);
      this.script += this.code.slice(this.#cursor, offset);
      this.#cursor = offset;
    }
    if (text) this.#write(text);
  }

  #replace(start: number, end: number, text: string): void {
    this.#insert(start, text);
    this.#cursor = end;
  }

  #copy(node: Es.AnyNode): void {
    this.#cursor = node.start;
    this.#visit(node);
    this.#insert(node.end, "");
  }

  #declare(names: string[], constant: boolean, assign: () => void): void {
    this.#write(`__cell.open(${literal(names)}),`);
    assign();
    this.#write(`,__cell.close(${constant});`);
  }

  #topLevel(node: Es.AnyNode): void {
    if (node.type === "ImportDeclaration") {
      const attributes = Object.fromEntries(
        (node.attributes ?? []).map(({ key, value }) => [nameOf(key), value.value]),
      );
      const bindings = node.specifiers.map((one) => {
        const whole = one.type === "ImportNamespaceSpecifier" ? null : "default";
        return [one.local.name, one.type === "ImportSpecifier" ? nameOf(one.imported) : whole];
      });
      this.#write(
        `${RESUME}await __cell.bind(${[node.source.value, attributes, bindings].map((part) => literal(part))}))`,
      );
    } else if (node.type === "VariableDeclaration" && node.kind !== "var") {
      for (const declarator of node.declarations) {
        this.#declare(boundNames(declarator.id), node.kind === "const", () => {
          this.#copy(declarator);
          if (!declarator.init) this.#write("=void 0");
        });
      }
    } else if ((node.type === "FunctionDeclaration" || node.type === "ClassDeclaration") && node.id) {
      const { id } = node;
      this.#declare([id.name], false, () => {
        this.#write(`${id.name}${suffixFor(id.name, this.names)}=`);
        // Without a name of its own, a function's recursive calls follow the variable too.
        if (node.type === "FunctionDeclaration") this.#replace(id.start, id.end, "");
        for (const child of childrenOf(node)) if (child.start >= this.#cursor) this.#visit(child);
        this.#insert(node.end, "");
      });
    } else if (node.type === "ExpressionStatement") {
      const last = node === this.#statements.at(-1);
      this.#write(last ? "return[(" : "(");
      this.#copy(node.expression);
      this.#write(last ? ")]" : ")");
    } else this.#copy(node);
  }

  #visitAll(nodes: readonly Es.AnyNode[]): void {
    for (const node of nodes) this.#visit(node);
  }

  #loop(node: Es.AnyNode & { body: Es.Statement }): void {
    // A loop that awaits may outlive the flag, and may catch what its awaits throw.
    const check = /\bawait\b/.test(this.code.slice(node.start, node.end)) ? FULL_CHECK : QUICK_CHECK;
    for (const child of childrenOf(node)) {
      if (child === node.body) {
        this.#insert(child.start, `{${check}`);
        this.#visit(child);
        this.#insert(child.end, "}");
      } else if (this.#vars.has(child)) {
        this.#replace(child.start, child.start + "var".length, "");
        this.#visitAll(childrenOf(child));
      } else this.#visit(child);
    }
  }

  #visit(node: Es.AnyNode): void {
    const check = this.#operands.get(node);
    if (check) this.#open(node, OPERAND);
    this.#visitParts(node);
    if (check) this.#insert(node.end, `),${check.map((part) => literal(part))})`);
  }

  /** A statement that began with a parenthesis would continue a line before it that has no semicolon. */
  #open(node: Es.AnyNode, text: string): void {
    this.#insert(node.start, node.start === this.#statementStart ? `0,${text}` : text);
  }

  #visitParts(node: Es.AnyNode): void {
    switch (node.type) {
      case "Identifier":
        // Renaming every use of a name, local ones too, keeps all scopes as they were.
        if (suffixFor(node.name, this.names)) this.#insert(node.end, suffixFor(node.name, this.names));
        break;
      case "MemberExpression":
        this.#visitAll(node.computed ? [node.object, node.property] : [node.object]);
        break;
      case "Property":
      case "MethodDefinition":
      case "PropertyDefinition":
        if (node.computed) this.#visit(node.key);
        else if ("shorthand" in node && node.shorthand) {
          const name = nameOf(node.key as Es.Identifier);
          if (suffixFor(name, this.names)) this.#insert(node.start, `${name}:`);
        }
        if (node.value) this.#visit(node.value);
        break;
      case "MetaProperty":
        if (node.meta.name === "import") this.#replace(node.start, node.end, "__cell.meta");
        break;
      case "ImportExpression":
        this.#replace(node.start, node.start + "import".length, "__cell.import");
        this.#visitAll(childrenOf(node));
        break;
      case "ExpressionStatement":
        this.#statementStart = node.start;
        this.#visit(node.expression);
        break;
      case "AwaitExpression":
        this.#open(node, RESUME);
        this.#visit(node.argument);
        this.#insert(node.end, ")");
        break;
      case "VariableDeclaration":
        if (this.#vars.has(node)) this.#replace(node.start, node.start + "var".length, "0,");
        this.#visitAll(node.declarations);
        if (this.#vars.has(node) && this.code[node.end - 1] !== ";") this.#insert(node.end, ";");
        break;
      case "WhileStatement":
      case "DoWhileStatement":
      case "ForStatement":
      case "ForInStatement":
      case "ForOfStatement":
        this.#loop(node);
        break;
      default:
        this.#visitAll(childrenOf(node));
    }
  }
}

export function rewrite(code: string, program: Es.Program): Rewritten {
  const rewriter = new Rewriter(code, program);
  rewriter.cell();
  const { script, names, pieces } = rewriter;
  return {
    script,
    names,
    origin(offset) {
      const [at, origin, copied] = pieces.findLast(([start]) => start <= offset) ?? pieces[0];
      return copied ? origin + offset - at : origin;
    },
  };
}
