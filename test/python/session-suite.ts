// What a session does, whichever its link. A process can embed Python once, so each link has a test file of its own.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Worker } from "node:worker_threads";
import { tableFromArrays } from "apache-arrow";
import * as bh from "broadhead";
import { afterAll, beforeAll, test } from "vitest";
import { liveExports, releasesDone } from "#src/arrow/c-data/index.js";
import { python, runningPython } from "#src/python/index.js";

export function testSession(link) {
  process.env.BROADHEAD_BRIDGE = link;
  const variables = {};
  let session;

  /** Runs a cell, and gathers its outputs in order. */
  async function cell(code, hooks = {}, options = {}) {
    const outputs = [];
    const note = (kind) => [kind, (...args) => outputs.push([kind, ...args])];
    const noting = Object.fromEntries(["stream", "display", "result", "error", "clear"].map(note));
    const outcome = await session.run(code, { ...noting, ...hooks }, options);
    const of = (kind) => outputs.filter(([each]) => each === kind).map(([, ...args]) => args);
    const text = of("stream").map(([, piece]) => piece);
    return { ...outcome, outputs, of, text: text.join(""), result: of("result")[0]?.[0].data["text/plain"] };
  }

  beforeAll(async () => {
    session = await python();
    session.setNamespace({
      has: (name) => name in variables,
      get: (name) => variables[name],
      set: (name, value) => {
        variables[name] = value;
      },
      names: () => Object.keys(variables),
    });
    await session.exec("import broadhead as bh, broadhead.compute as bc, pyarrow as pa, numpy as np");
  });
  afterAll(() => runningPython()?.close());

  test("the session takes the link that was asked for, and plain code does not load IPython", async () => {
    assert.deepEqual([session.link, await session.evaluate("bh.link()")], [link, link]);
    assert.equal((await session.evaluate("__import__('os').getpid()")) === process.pid, link === "embedded");
    assert.equal(await session.evaluate("'IPython' in __import__('sys').modules"), false);
  });

  test("values cross both ways", async () => {
    const value = {
      numbers: [0, -0, 1.5, Number.NaN, Number.NEGATIVE_INFINITY, 2n ** 70n, 1e300, 2 ** 53 - 1],
      others: [null, true, "é😀\n\ud800", Uint8Array.of(0, 255), new Date(-1234)],
      keyed: new Map([[1, { ref: 1, dict: [] }]]),
      ["__proto__"]: 1,
    };
    await session.set("value", value);
    assert.deepEqual(await session.get("value"), value);
    const types = await session.evaluate("[type(x).__name__ for x in value['numbers'][2:] + value['others']]");
    assert.equal(types.join(), "float,float,float,int,float,int,NoneType,bool,str,bytes,datetime");
    const made = "(np.int8(3), {4}, np.eye(1), pa.scalar('a'), __import__('decimal').Decimal('1.10'))";
    assert.deepEqual(await session.evaluate(made), [3, [4], [[1]], "a", "1.10"]);
  });

  test("what cannot cross, or is not there, says why", async () => {
    await session.exec("loop = []; loop.append(loop); flights = 1");
    await assert.rejects(session.get("loop"), /holds itself/);
    await assert.rejects(session.evaluate("object()"), /builtins.object cannot cross/);
    await assert.rejects(session.get("flihgts"), { type: "NameError", message: /Did you mean 'flights'/ });
    const loop = [];
    loop.push(loop);
    await assert.rejects(session.set("x", loop), /holds itself/);
    variables.delays = 1;
    await assert.rejects(session.evaluate("ts.dalays"), { type: "AttributeError", message: /Did you mean "delays"/ });
    await assert.rejects(session.exec("1 / 0"), { type: "ZeroDivisionError", traceback: /line 1/ });
  });

  test("Arrow data arrives as handles, and stays valid after either side drops it", async () => {
    await session.exec("import polars as pl; df = pl.DataFrame({'a': [1, None]}); s = np.arange(100_000)");
    const [df, series] = [await session.get("df"), await session.get("s")];
    await session.exec("del df, s; __import__('gc').collect()");
    assert.deepEqual(df.toArray(), [{ a: 1n }, { a: null }]);
    assert.equal(series.zeroCopy, link === "embedded");
    variables.doubled = series.multiply(2);
    await session.exec("doubled = ts.doubled");
    variables.doubled.dispose();
    assert.equal(await session.evaluate("doubled[-1]"), 199_998);
    const again = await session.get("doubled");
    await session.exec("doubled.dispose()");
    assert.equal(again.at(-1), 199_998n);
    await assert.rejects(session.evaluate("ts.doubled"), { type: "ArrowInvalid", message: /disposed/ });
    variables.foreign = tableFromArrays({ x: Int32Array.of(7) });
    assert.deepEqual(await session.evaluate("pa.table(ts.foreign).to_pydict()"), { x: [7] });
  });

  test("Python assigns TypeScript's variables", async () => {
    await session.exec("ts.given = pa.table({'a': [1.5]}); ts['$n'] = 2");
    assert.deepEqual([variables.given.toArray(), variables.$n], [[{ a: 1.5 }], 2]);
  });

  test("a pandas Series keeps its labels, and is still the Column of its values", async () => {
    await session.exec(`
import pandas as pd
trips = pd.DataFrame({"from": ["SFO", "JFK", "SFO"], "to": ["LAX"] * 3, "delay": [1.0, 5.0, 2.0]})`);
    const means = await session.evaluate("trips.groupby('from')['delay'].mean()");
    assert.ok(means instanceof bh.Column);
    assert.deepEqual(means.toArray(), [5, 1.5]);
    assert.match(means[Symbol.for("Jupyter.display")]()["text/plain"], /JFK +5/);
    const rowsOf = async (code) => (await session.evaluate(code)).labelled?.toArray();
    assert.deepEqual(await rowsOf("trips.groupby(['from', 'to']).size()"), [
      { from: "JFK", to: "LAX", value: 1n },
      { from: "SFO", to: "LAX", value: 2n },
    ]);
    assert.deepEqual(await rowsOf("trips.groupby(pd.cut(trips.delay, [0, 9]))['delay'].sum()"), [
      { delay: "(0, 9]", delay_: 8 },
    ]);
    assert.deepEqual(await rowsOf("pd.Series([0.5, 1.5], ['a', 1])"), [
      { index: "a", value: 0.5 },
      { index: "1", value: 1.5 },
    ]);
    assert.equal(await rowsOf("trips.delay[trips.delay > 1]"), undefined);
  });

  test("pandas' own values cross, and assigning in pandas changes no table", async () => {
    await session.exec("import pandas as pd");
    const values =
      "pd.NA, pd.NaT, pd.Timestamp(0), np.datetime64(10**6, 'ns'), pd.Period('2020-01'), pd.Interval(0, 1)";
    assert.deepEqual(await session.evaluate(values), [
      null,
      null,
      new Date(0),
      new Date(1),
      "2020-01",
      { left: 0, right: 1, closed: "right" },
    ]);
    await session.exec("cars = pd.DataFrame({'mpg': [18.0, 15.0]})");
    assert.deepEqual((await session.evaluate("cars.columns")).toArray(), ["mpg"]);
    const cars = await session.get("cars");
    await session.exec("cars.loc[0, 'mpg'] = 0");
    assert.deepEqual(cars.column("mpg").toArray(), [18, 15]);
  });

  test("structs that TypeScript exported are all released", async () => {
    await session.exec("for _ in range(200): pa.table(bh.table({'a': [[1]]})); bh.array([1]).__arrow_c_stream__()");
    await releasesDone();
    assert.equal(liveExports(), 0);
  });

  test("functions, promises and objects work across, however the calls nest", async () => {
    variables.late = new Promise((resolve) => setTimeout(resolve, 10, 5));
    variables.down = async (n) => (n === 0 ? await session.get("flights") : (await session.get("down"))(n - 1));
    await session.exec("def down(n): return ts.down(n) + 1");
    assert.deepEqual(await session.evaluate("[ts.late, down(3)]"), [5, 5]);
    variables.address = new URL("file:///a/b?c=d");
    variables.big = bh.col("a").greater(1);
    assert.equal(await session.evaluate("ts.address.search_params.get('c')"), "d");
    assert.equal(await session.evaluate("len(bh.table({'a': [1, 2, 3]}).filter(ts.big))"), 2);
    variables.fail = () => JSON.parse("{");
    await assert.rejects(session.exec("ts.fail()"), { type: "TypeScriptError", message: /SyntaxError/ });
  });

  test("calls run in the order they are made", async () => {
    session.exec("import time; order = []; time.sleep(0.05); bc.sum([1]); order.append(1)");
    session.exec("order.append(2)");
    assert.deepEqual(await session.get("order"), [1, 2]);
  });

  test("a cell prints in order, shows its last expression, and shares its variables", async () => {
    const { outputs } = await cell("import sys\nprint('a')\nprint('b', file=sys.stderr)\ndisplay(1)\nflights + 1");
    const brief = outputs.map(([kind, first, second]) => [kind, first.data?.["text/plain"] ?? first + second]);
    assert.deepEqual(brief.flat(), ["stream", "stdouta\n", "stream", "stderrb\n", "display", "1", "result", "2"]);
    assert.equal((await cell("2", {}, { silent: true })).result, undefined);
    const names = await session.names();
    assert.deepEqual([names.includes("flights"), names.includes("ts"), names.includes("In")], [true, false, false]);
  });

  test("many lines are few messages, and none is lost", async () => {
    const { text, outputs } = await cell("for i in range(20_000): print(i)");
    assert.equal(text, Array.from({ length: 20_000 }, (_, i) => `${i}\n`).join(""));
    assert.ok(outputs.length < 2000);
  });

  test("rich output, its updates and matplotlib's figures are displayed", async () => {
    const [[table]] = (await cell("bh.table({'a': ['<b>']})")).of("result");
    assert.match(table.data["text/html"], /<table.*&(lt|#60);b/s);
    const updated = await cell(
      "from IPython.display import clear_output\ndisplay(1, display_id='x').update(2)\nclear_output()",
    );
    assert.deepEqual(
      updated.of("display").map(([{ transient }, update]) => [transient.display_id, update]),
      [
        ["x", false],
        ["x", true],
      ],
    );
    assert.deepEqual(updated.of("clear"), [[false]]);
    const [[figure]] = (await cell("import matplotlib.pyplot as plt\nplt.plot([1, 2]);")).of("display");
    assert.equal(Buffer.from(figure.data["image/png"], "base64").toString("latin1", 1, 4), "PNG");
  });

  test("a traceback shows the cell's line, and none of the shim's", async () => {
    const failed = await cell("x = 1\nbc.add([1], [1, 2])", {}, { executionCount: 7 });
    assert.deepEqual([failed.status, failed.ename, failed.of("error").length], ["error", "ArrowInvalid", 1]);
    const trace = stripVTControlCharacters(failed.traceback.join("\n"));
    assert.match(trace, /In\[7\], line 2/);
    assert.doesNotMatch(trace, /python-shim/);
    assert.equal((await cell("def (")).ename, "SyntaxError");
    assert.equal((await cell("%no_such_magic")).ename, "UsageError");
  });

  test("Python outlives an exit", async () => {
    for (const code of ["raise SystemExit(3)", "exit()"]) assert.equal((await cell(code)).ename, "SystemExit");
    await assert.rejects(session.exec("raise SystemExit"), { type: "SystemExit" });
    assert.equal(await session.get("flights"), 1);
  });

  test("input, shell commands, magics, help and await behave as in IPython", async () => {
    const input = async (prompt, password) => `${prompt}${password}`;
    assert.equal((await cell("import getpass; input('a') + getpass.getpass('b')", { input })).result, "'afalsebtrue'");
    assert.equal((await cell("input()")).ename, "StdinNotImplementedError");
    assert.match((await cell("!echo hello")).text, /^hello\s+$/);
    assert.match((await cell("%pip --version")).text, /^pip \d/);
    assert.match((await cell("bc.add?")).of("display")[0][0].data["text/plain"], /x \+ y/);
    assert.equal((await cell("import asyncio\nawait asyncio.sleep(0, 4)")).result, "4");
  });

  test("completion, inspection and completeness", async () => {
    const { matches, cursorStart, cursorEnd } = await session.complete("'😀'; fligh", 10);
    assert.deepEqual([matches, cursorStart, cursorEnd], [["flights"], 5, 10]);
    assert.match((await session.complete("ts.dela", 7)).matches.join(), /delays$/);
    assert.match((await session.complete("bc.multi", 8)).matches.join(), /multiply/);
    assert.match((await session.inspect("bc.sum(", 7, 0)).data["text/plain"], /skip_nulls/);
    assert.equal((await session.inspect("nothing", 7, 0)).found, false);
    assert.deepEqual(await session.isComplete("if x:"), { status: "incomplete", indent: "    " });
  });

  for (const work of ["while True: pass", "time.sleep(600)", "ts.never", "while True: bc.sum([1])"]) {
    test(`an interrupt stops \`${work}\`, and no later cell`, async () => {
      variables.never = new Promise(() => {});
      const stream = () => setTimeout(() => session.interrupt(), 30);
      assert.equal((await cell(`print('go', flush=True)\n${work}`, { stream })).ename, "KeyboardInterrupt");
      session.interrupt();
      assert.equal((await cell("bc.add(flights, 1).as_py()")).result, "2");
    });
  }

  test("another thread can interrupt, and a worker has a Python of its own", async () => {
    const inWorker = async (body) => {
      const entry = JSON.stringify(import.meta.resolve("#src/python/index.js"));
      const code = `import(${entry}).then(${body}).then((x) => require("node:worker_threads").parentPort.postMessage(x))`;
      return new Promise((resolve, reject) =>
        new Worker(code, { eval: true }).on("message", resolve).on("error", reject),
      );
    };
    variables.begin = () => void inWorker("({ interruptPython }) => interruptPython()");
    await assert.rejects(session.exec("ts.begin(); time.sleep(600)"), { kind: "interrupted" });
    const sum = "__import__('broadhead').array([1, 2]).sum()";
    const body = `async ({ python }) => { const own = await python(); const x = await own.evaluate("${sum}"); await own.close(); return x; }`;
    assert.equal(await inWorker(body), 3);
  });

  test("Python's threads call the engine while the main one is idle", async (t) => {
    // An idle session does not keep the process alive.
    const alive = setInterval(() => {}, 1000);
    t.onTestFinished(() => clearInterval(alive));
    const done = new Promise((resolve) => (variables.done = resolve));
    await session.exec("import threading; threading.Timer(0.05, lambda: ts.done(bc.sum([1, 2]))).start()");
    assert.equal(await done, 3);
  });

  test("a child forked from a cell has an engine of its own", async () => {
    const code = `import multiprocessing
def work(n): return bc.sum([n, n]).as_py(), bh.link()
with multiprocessing.get_context("fork").Pool(1) as pool: forked = pool.apply(work, [4])`;
    assert.equal((await cell(code)).status, "ok");
    assert.deepEqual(await session.get("forked"), [8, "shared-memory"]);
  });

  test("ending a forked child ends that child, and not the process that forked it", async (t) => {
    const ignore = () => {};
    process.on("SIGTERM", ignore);
    t.onTestFinished(() => void process.off("SIGTERM", ignore));
    await session.exec(`import multiprocessing, time
context = multiprocessing.get_context("fork")
started = context.Event()
child = context.Process(target=lambda: (started.set(), time.sleep(20)))
child.start(); started.wait(); child.terminate(); child.join()`);
    assert.equal(await session.evaluate("child.exitcode"), -15);
  });

  test("closing flushes Python's files, and the next use starts another", async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "broadhead-"));
    t.onTestFinished(() => rmSync(folder, { recursive: true }));
    await session.set("path", join(folder, "unflushed"));
    await session.exec("file = open(path, 'w'); file.write('kept')");
    const [column, oldFunction] = await session.evaluate("np.arange(3), len");
    await session.close();
    assert.equal(readFileSync(join(folder, "unflushed"), "utf8"), "kept");
    await assert.rejects(oldFunction("a"), /has stopped/);
    assert.equal(column.sum(), 3n);
    session = await python();
    assert.deepEqual([session.link, await session.names()], ["shared-memory", []]);
  });

  test("a Python that is killed in mid-call fails the call, and the next call starts another", async () => {
    const killed = session.exec("import os, signal; os.kill(os.getpid(), signal.SIGKILL)");
    await assert.rejects(killed, { kind: "io", message: /has stopped: it got SIGKILL/ });
    assert.equal(runningPython(), undefined);
    assert.equal(await (await python()).evaluate("1 + 1"), 2);
  });
}
