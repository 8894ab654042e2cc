import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, describe, test } from "vitest";
import { startJupyter } from "../support/jupyter.js";

// TypeScript cells must not need a Python.
const jupyter = await startJupyter({ env: { BROADHEAD_PYTHON: "/no/such/python" } });
afterAll(() => jupyter.stop());
const book = await jupyter.open();

function save(files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(jupyter.folder, name)), { recursive: true });
    writeFileSync(join(jupyter.folder, name), text);
  }
}

describe("variables", () => {
  test("any name can be redeclared, and earlier functions see the new value", async () => {
    await book.ok("const x = 1; function readX() { return x }");
    const forms = ["const x = 2", "let x = 2", "var x = 2", "const { x } = { x: 2 }", "const [, x = 2] = []"];
    for (const form of [
      ...forms,
      "function x() {}",
      "class x {}",
      'import * as x from "node:os"',
      "export const x = 2",
    ]) {
      await book.ok("const x = 1");
      assert.equal(await book.value(`${form}\nreadX() === x && x !== 1`), "true", form);
    }
    assert.equal(await book.value("const x = x + 1; x"), "3");
    assert.equal(await book.value("let x; readX()"), undefined);
    await book.ok("function inner() { return 1 }\nfunction outer() { return inner() }");
    assert.equal(await book.value("function inner() { return 2 }\nouter()"), "2");
  });

  test("a constant cannot be assigned, and a let can", async () => {
    await book.ok("const fixed = 1; let loose = 1");
    assert.match(await book.failure("fixed = 2"), /^TypeError: Assignment to constant variable 'fixed'/);
    assert.equal(await book.value("loose++; [fixed, loose]"), "[ 1, 2 ]");
    assert.match(await book.failure("undeclared = 1"), /ReferenceError/);
  });

  test("a cell that fails part-way leaves its names redeclarable", async () => {
    await book.failure("const early = 1; const middle = null.x; const late = 3");
    assert.equal(await book.value("[early, typeof middle, typeof late]"), "[ 1, 'undefined', 'undefined' ]");
    await book.failure("const early = null.x");
    assert.equal(await book.value("early"), "1");
    assert.equal(await book.value("const early = 4, middle = 5, late = 6; early + middle + late"), "15");
  });

  test("hoisting, scopes and semicolons keep their meaning", async () => {
    for (const [code, value] of [
      ["const got = hoisted()\nfunction hoisted() { return 7 }\ngot", "7"],
      ["for (var k = 0, j; k < 3; k++) { var seen = k }\nfor (var key in { a: 1 });\n[k, seen, key]", "[ 3, 2, 'a' ]"],
      ["if (true) var deep = 1; else var other\n{ let hidden = 1 }\n;[deep, typeof hidden]", "[ 1, 'undefined' ]"],
      ["let n = 0\nif (!n) { n = 1\nawait null\nn += await 2 }\nn", "3"],
      ["let t = 0\nouter: for (const a of [1, 2]) for (;;) { t += a; continue outer }\ndo t++\nwhile (t < 5)\nt", "5"],
      ["async function* g() { yield 1; yield 2 }\nlet s = 0; for await (const v of g()) s += v\ns // done", "3"],
      ["class A { static s = A.name; #p = 1; get p() { return this.#p } }\n[A.s, new A().p]", "[ 'A', 1 ]"],
      ["const named = () => {}; named.name", "'named'"],
      ["{ a: 1, b: [2n] }", "{ a: 1, b: [ 2n ] }"],
      ["new Promise(() => {})", "Promise { <pending> }"],
      ["", undefined],
    ]) {
      assert.equal(await book.value(code), value, code);
    }
  });

  test("a name that Node uses can be declared without harm to Node", async () => {
    const other = await jupyter.open();
    await other.ok('import { setTimeout } from "node:timers/promises"; const JSON = 1, window = 7; class Map {}');
    assert.equal(await other.value("await setTimeout(1, { JSON, window })"), "{ JSON: 1, window: 7 }");
    assert.equal(await other.value("[Map.name, typeof globalThis.window]"), "[ 'Map', 'undefined' ]");
  });

  test("a function's source still runs outside the kernel", async () => {
    await book.ok("async function sum() { let s = 0; for (let i = 0; i < 4; i++) s += await i; return s }");
    assert.equal(await book.value('await require("vm").runInNewContext("(" + sum + ")()")'), "6");
  });
});

describe("TypeScript", () => {
  test("all of the language runs", async () => {
    const cell = await book.ok(`
      enum Colour { Red, Green = 5 }
      const enum Flag { On = 1 }
      namespace Geometry { export const sides = 3 }
      interface Named { name: string }
      abstract class Base { constructor(readonly id: number) {} }
      const twice = (method: () => number, _: unknown) => () => 2 * method();
      class Thing extends Base { @twice size(): number { return 2 } }
      function first<T>(items: T[]): T { return items[0]! }
      const pet = { name: "Rex" } satisfies Named;
      [Colour[5], Flag.On, Geometry.sides, new Thing(9).id, new Thing(9).size(), await first([pet]).name].join()`);
    assert.equal(cell.data["text/plain"], "'Green,1,3,9,4,Rex'");
    assert.equal(cell.stderr, "");
    assert.equal(await book.value("first<number>([8])"), "8");
    assert.equal(await book.value("enum Colour { Blue }\nObject.values(Colour)"), "[ 'Blue', 0 ]");
    assert.equal((await book.ok('{ using r = { [Symbol.dispose]: () => console.log("freed") }; }')).stdout, "freed\n");
  });

  test("type errors are warnings, across cells, and the cell runs", async () => {
    const cell = await book.ok('const wrong: number = "text";\nwrong');
    assert.equal(cell.data["text/plain"], "'text'");
    assert.match(
      cell.stderr,
      /^Type warning: Type 'string' is not assignable to type 'number'.\n +at Cell \[\d+\]:1:7\n/,
    );
    await book.ok("function half(n: number) { return n / 2 }\nlet tally: number = 0");
    assert.match((await book.ok('half("8")')).stderr, /Argument of type 'string'/);
    assert.match((await book.ok('tally = "a"')).stderr, /not assignable to type 'number'/);
  });

  test("what a notebook allows draws no warning", async () => {
    for (const code of ["let v: number = 1", "v = 2", "const v: number = v + 1", 'const v: string = "s"', "v.length"]) {
      assert.equal((await book.ok(code)).stderr, "", code);
    }
    const code =
      'import fs from "node:fs"; const p: Named = { name: await import("node:os").then(() => "") }; display(p)';
    assert.equal((await book.ok(code)).stderr, "");
  });

  test("%%python says why it cannot start, and the kernel carries on", async () => {
    assert.match(await book.failure("%%python\n1"), /\/no\/such\/python/);
    assert.match(await book.failure("%%pyton\n1"), /Did you mean "%%python"/);
    assert.equal(await book.value("1 + 1"), "2");
  });
});

describe("errors", () => {
  test("a trace gives cell, line, column and source, and no kernel frame", async () => {
    const defined = await book.ok(
      "interface Gone {\n  a: 1\n}\nfunction fail(n: number): void {\n  throw new RangeError('no ' + n);\n}",
    );
    const count = defined.reply.execution_count;
    assert.deepEqual((await book.failure("await null;\nfor (const i of [1]) await fail(i)")).split("\n"), [
      "RangeError: no 1",
      `    at fail (Cell [${count}]:5:9)`,
      "       5 |   throw new RangeError('no ' + n);",
      "         |         ^",
      `    at Cell [${count + 1}]:2:28`,
      "       2 | for (const i of [1]) await fail(i)",
      "         |                            ^",
    ]);
    assert.match(await book.value("%%time\nnew Error('e').stack"), /^'Error: e\\n +at Cell \[\d+\]:2:1'$/);
  });

  test("a syntax error has its place, and runs nothing", async () => {
    assert.match(
      await book.failure("globalThis.ran = 1;\nconst a = = 2"),
      /^SyntaxError: .*\n +at Cell \[\d+\]:2:11\n/,
    );
    assert.match(await book.failure("let a: 1;\nlet a: 2"), /already been declared\n +at Cell \[\d+\]:2:5\n/);
    assert.equal(await book.value("globalThis.ran"), undefined);
  });

  test("causes and values that are no errors are shown", async () => {
    assert.match(
      await book.failure('throw new Error("a", { cause: new TypeError("b") })'),
      /\nCaused by TypeError: b\n/,
    );
    assert.equal(await book.failure("throw { code: 7 }"), "Uncaught: { code: 7 }");
    assert.equal(await book.failure("throw undefined"), "Uncaught: undefined");
    assert.match(await book.failure("const r = () => r(); r()"), /^RangeError: Maximum call stack/);
    await book.failure('throw Object.defineProperty(new Error("x"), "message", { get() { throw 1 } })');
  });
});

describe("imports", () => {
  save({
    "node_modules/modern/package.json": '{ "type": "module", "exports": { "import": "./main.js" } }',
    "node_modules/modern/main.js": "export let count = 0; export const bump = () => count++; export default 'esm'",
    "node_modules/classic/index.js": "module.exports = Object.fromEntries([['hidden', 'cjs']])",
  });

  test("packages and built-ins load from the notebook's folder", async () => {
    await book.ok(
      'import kind, { count, bump } from "modern"; import { hidden } from "classic"; import { sep } from "path"',
    );
    assert.equal(await book.value("bump(); [kind, count, hidden, sep]"), "[ 'esm', 1, 'cjs', '/' ]");
    assert.equal(await book.value('[(await import("modern")).count, require("classic").hidden]'), "[ 1, 'cjs' ]");
    assert.match(await book.failure('import "absent"'), /Cannot find package 'absent'/);
    assert.match(
      await book.failure('\nimport { bumps } from "modern"'),
      /Did you mean "bump"\?\n +at Cell \[\d+\]:2:1/,
    );
  });

  test("an edited local file is read again, however deep, and the others keep their state", async () => {
    save({
      "lib/top.ts":
        'import { base, Shape } from "./base"; export enum E { A = 1 }\nexport const total: Shape = base + E.A',
      "lib/base.ts": "export type Shape = number; export const base: Shape = 10",
      "state.mjs": "export const list = []",
    });
    const code = 'import { total } from "./lib/top.js"; import { list } from "./state.mjs"; list.push(total); list';
    assert.equal(await book.value(code), "[ 11 ]");
    save({ "lib/base.ts": "export type Shape = number; export const base: Shape = 20" });
    assert.equal(await book.value(code), "[ 11, 21 ]");
    assert.equal(await book.value('import { base, Shape } from "./lib/base.ts"; base'), "20");

    for (const n of [1, 2]) {
      save({
        "outer.cjs": 'exports.n = require("./inner.cjs")',
        "inner.cjs": `module.exports = ${n}`,
        "n.json": `[${n}]`,
      });
      assert.equal(
        await book.value('import { n } from "./outer.cjs"; import json from "./n.json"; n + json[0]'),
        `${2 * n}`,
      );
    }
  });

  test("a local file's faults have their place, and mending it is enough", async () => {
    save({ "broken.ts": "const a: = 1" });
    assert.match(await book.failure('import "./broken.ts"'), /broken\.ts:1:10/);
    save({
      "broken.ts": 'import "./later.ts";\ntype T = 1;\nexport function f(): T {\n  throw new Error("inside");\n}',
    });
    assert.match(await book.failure('import "./broken.ts"'), /later\.ts/);
    save({ "later.ts": "" });
    assert.match(await book.failure('(await import("./broken.ts")).f()'), /broken\.ts:4:9\)\n +4 \| +throw new Error/);
  });

  test("a failed import is tried afresh once its package or its data exists", async () => {
    save({ "loads.mjs": 'export * from "./reads.mjs"' });
    save({
      "reads.mjs": 'import fs from "fs"; import "fresh"; export const text = fs.readFileSync("data.txt", "utf8")',
    });
    const code = 'import { text } from "./loads.mjs"; text';
    assert.match(await book.failure(code), /Cannot find package 'fresh'/);
    assert.match(await book.failure('require("fresh")'), /npm install fresh/);
    save({ "node_modules/fresh/package.json": '{ "main": "a.js" }', "node_modules/fresh/a.js": "" });
    assert.match(await book.failure(code), /ENOENT/);
    save({ "data.txt": "here" });
    assert.equal(await book.value(code), "'here'");
    await book.ok('require("fresh")');
  });

  test('"broadhead" is the kernel\'s own engine, in cells and in files', async () => {
    save({ "uses.ts": 'export { Table } from "broadhead"' });
    const code =
      'import { Table } from "./uses.ts"; import * as own from "broadhead"; [Table === bh.Table, own.col === col]';
    assert.equal(await book.value(code), "[ true, true ]");
  });
});
