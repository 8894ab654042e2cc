import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import { startJupyter, until } from "../support/jupyter.js";

const jupyter = await startJupyter();
afterAll(() => jupyter.stop());
const book = await jupyter.open();
await book.ok(`
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const go = () => console.log("going");
  // The kernel cannot put its checks into this one.
  const spin = new Function("for (;;);");
  let ticks = 0`);

/** Interrupts a cell once it has printed. That its output arrives at all shows that the sockets are being served. */
async function interrupted(code, options) {
  const cell = book.start(code, options);
  await until(() => cell.stdout || cell.reply, "the cell to start");
  await book.kernel.interrupt();
  await cell.done;
  assert.match(cell.traceback, /Interrupt/, code);
  return cell;
}

const endless = {
  "a loop": "go(); while (true) {}",
  "a loop after an await": "await sleep(1); go(); for (;;) ticks++",
  "a loop that awaits": "go(); while (true) { ticks++; await sleep(5) }",
  "a loop of microtasks": "go(); while (true) await null",
  "a loop that catches everything": "go(); while (true) try { ticks++; await sleep(5); for (;;); } catch {}",
  "a loop in a timer": "await new Promise(() => setTimeout(() => { go(); do ticks++; while (true) }))",
  "queries on the worker thread": `const big = bh.table({ x: bh.call("random", [], { length: 1e6 }) });
    for (;;) { await big.sort("x").collect(); ticks++; go() }`,
  "a pending promise": "go(); await new Promise(() => {})",
  "a long await": "go(); await sleep(1e8)",
  "a loop without checks": "go(); spin()",
  "a loop without checks, after an await": "await sleep(1); go(); spin()",
  "a loop without checks, in a timer": "await new Promise(() => setTimeout(() => { go(); spin() }))",
  "a loop without checks that prints": "new Function('for (let i = 0; ; i++) if (i % 1e5 === 0) go()')()",
  "a recursion": "const fib = (n) => n < 2 ? n : fib(n - 1) + fib(n - 2); go(); fib(99)",
  "a regular expression": 'go(); /(a+)+b/.test("a".repeat(99))',
  "a blocking wait": "go(); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
  "a child process": 'go(); require("child_process").execFileSync("sleep", ["1000"])',
};

for (const [name, code] of Object.entries(endless)) {
  test(`an interrupt stops ${name}, and variables survive`, async () => {
    await interrupted(`const kept = ${name.length}; ${code}`);
    const cell = await book.ok("const then = ticks; await sleep(30); console.log(kept, ticks - then)");
    assert.deepEqual([cell.stdout, cell.stderr], [`${name.length} 0\n`, ""]);
  });
}

test("the trace says where the cell was, finally runs, and nothing after the await does", async () => {
  const cell = await interrupted('try {\n  go(); while (true);\n} finally { console.log("tidied") }');
  assert.match(cell.traceback, /at Cell \[\d+\]:2:/);
  assert.equal(cell.stdout, "going\ntidied\n");
  await interrupted(
    "let open, passed = false; go(); await new Promise((resolve) => { open = resolve }); passed = true",
  );
  assert.equal(await book.value("open(); await sleep(5); passed"), "false");
});

test("an interrupt ends a prompt, and one at rest does nothing", async () => {
  await interrupted("go(); prompt()", { answer: () => undefined });
  await book.kernel.interrupt();
  assert.equal((await book.ok("prompt()", { answer: () => "next" })).data["text/plain"], "'next'");
});
