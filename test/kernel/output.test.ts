import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import { startJupyter, until } from "../support/jupyter.js";

const jupyter = await startJupyter();
afterAll(() => jupyter.stop());
const book = await jupyter.open();

const outputs = (cell) =>
  cell.messages
    .slice(2, -1)
    .map(({ header, content }) => content.text ?? content.data?.["text/plain"] ?? header.msg_type);

test("100,000 lines arrive whole, in few messages, before idle", async () => {
  const cell = await book.ok("for (let i = 0; i < 100000; i++) console.log(i)");
  assert.equal(cell.stdout, Array.from({ length: 100000 }, (_, i) => `${i}\n`).join(""));
  assert.ok(cell.of("stream").length < 1000);
  assert.equal(cell.messages.at(-1).content.execution_state, "idle");
});

test("streams, displays, children and native writes keep their order", async () => {
  const cell = await book.ok(`
    console.log("a"); console.error("b"); display("c");
    require("child_process").execSync("echo d", { stdio: "inherit" });
    process.stderr.write("e");
    require("fs").writeSync(1, "f");
    require("fs").writeSync(2, "g");
    process.stdout.write(Buffer.from("é").subarray(0, 1)); display(1); process.stdout.write(Buffer.from("é").subarray(1));
    "h"`);
  assert.deepEqual(outputs(cell), ["a\n", "b\n", "'c'", "d\n", "e", "f", "g", "1", "é", "'h'"]);
  const child = await book.ok('require("child_process").execSync("seq 100000", { stdio: "inherit" }); undefined');
  assert.equal(child.stdout.split("\n").length, 100001);
});

test("a timer's output goes under its own cell while a later cell runs", async () => {
  const first = await book.ok(`
    let release; const gate = new Promise((resolve) => { release = resolve });
    const fired = new Promise((done) => {
      gate.then(() => setTimeout(() => { console.log("late"); display("shown"); done() }))
    })`);
  const second = await book.ok('release(); await fired; console.log("mine")');
  assert.deepEqual(outputs(second), ["mine\n"]);
  assert.equal(first.stdout, "late\n");
  assert.equal(first.of("display_data").length, 1);
});

test("exit, an unhandled rejection and a throw in a timer are shown, and the kernel lives", async () => {
  assert.match(await book.failure("const alive = 1; process.exit(3)"), /process\.exit\(3\)/);
  assert.match(
    (await book.ok('void Promise.reject(new Error("lost"))')).stderr,
    /^Unhandled rejection: Error: lost\n +at Cell/,
  );
  const timer = await book.ok(
    'setTimeout(() => { throw new Error("tick") }, 50); setTimeout(() => process.exit(), 60)',
  );
  assert.equal(timer.data["text/plain"], "[Timeout]");
  const later = await book.ok("await new Promise((resolve) => setTimeout(resolve, 100)); alive");
  assert.match(timer.stderr, /^Uncaught exception: Error: tick\n[\s\S]*process\.exit\(\)/);
  assert.deepEqual(outputs(later), ["1"]);
});

test("an output can be rich, updated from a later cell, and cleared", async () => {
  const cell = await book.ok(`
    const progress = display(0);
    display.html("<b>x</b>"); display({ "image/png": new Uint8Array([1, 2, 3]) }, { raw: true, id: "picture" });
    display.clear({ wait: true });
    ({ [Symbol.for("Jupyter.display")]: () => ({ "text/markdown": "*own*" }) })`);
  const [number, html, picture] = cell.of("display_data");
  assert.deepEqual([html.data["text/html"], picture.data], ["<b>x</b>", { "image/png": "AQID" }]);
  assert.deepEqual(cell.of("clear_output"), [{ wait: true }]);
  assert.equal(cell.data["text/markdown"], "*own*");

  const updates = [];
  const note = (_, { header, content }) => header.msg_type === "update_display_data" && updates.push(content);
  book.kernel.iopubMessage.connect(note);
  await book.ok('progress.update(50); display.update("picture", "gone")');
  await until(() => updates.length === 2, "the updates");
  assert.deepEqual(
    updates.map(({ transient, data }) => [transient.display_id, data["text/plain"]]),
    [
      [number.transient.display_id, "50"],
      ["picture", "'gone'"],
    ],
  );
  assert.deepEqual(outputs(await book.ok("display(1)")), ["1"]);
});

test("prompt asks the front end, and fails where there is none", async () => {
  const answer = ({ prompt, password }) => (prompt === "Empty?" ? "" : `${prompt}${password}`);
  const cell = await book.ok('[prompt("Name?"), await prompt.password("Key?"), prompt("Empty?", "x")]', { answer });
  assert.equal(cell.data["text/plain"], "[ 'Name?false', 'Key?true', 'x' ]");
  assert.match(await book.failure("prompt()"), /does not take input/);
});

test("silent shows nothing and counts nothing, and user_expressions are answered", async () => {
  const { execution_count } = (await book.ok("0")).reply;
  const code = 'const quiet = 5; console.log(1); require("fs").writeSync(1, "x"); display(2); 3';
  const cell = await book.ok(code, { silent: true, user_expressions: { good: "quiet * 2", bad: "nothing" } });
  assert.deepEqual(
    cell.messages.map(({ header }) => header.msg_type),
    ["status", "status"],
  );
  assert.equal(cell.reply.execution_count, execution_count);
  const { good, bad } = cell.reply.user_expressions;
  assert.deepEqual([good.data["text/plain"], bad.status, bad.ename], ["10", "error", "ReferenceError"]);
  assert.equal((await book.ok("0")).reply.execution_count, execution_count + 1);
});

test("an error aborts the cells sent after it, unless stop_on_error is off", async () => {
  for (const [stop_on_error, second] of [
    [true, "aborted"],
    [false, "ok"],
  ]) {
    const failing = book.run("await new Promise((resolve) => setTimeout(resolve, 200)); throw 1", { stop_on_error });
    const cells = await Promise.all([failing, book.run("1")]);
    assert.deepEqual(
      cells.map(({ reply }) => reply.status),
      ["error", second],
    );
    assert.equal(await book.value("2"), "2");
  }
});

test("comms open from either end, carry buffers, and reach a cell that awaits them", async () => {
  await book.ok(`comms.register("double", (comm, { data }) => {
    comm.onMessage = ({ data: { n }, buffers }) => comm.send({ n: n * data.by }, { buffers });
    comm.onClose = () => { globalThis.closed = true };
  })`);
  const comm = book.kernel.createComm("double");
  const answered = new Promise((resolve) => {
    comm.onMsg = resolve;
  });
  await comm.open({ by: 2 }).done;
  comm.send({ n: 21 }, {}, [new Uint8Array([7, 8]).buffer]);
  const { content, buffers } = await answered;
  assert.deepEqual([content.data, buffers[0].byteLength, buffers[0].getUint8(1)], [{ n: 42 }, 2, 8]);
  const listed = async (target_name) => (await book.kernel.requestCommInfo({ target_name })).content.comms;
  assert.deepEqual([await listed("double"), await listed("other")], [{ [comm.commId]: { target_name: "double" } }, {}]);
  await comm.close().done;
  assert.deepEqual([await book.value("globalThis.closed"), await listed()], ["true", {}]);

  book.kernel.registerCommTarget("page", (opened, { content }) => void opened.send({ echo: content.data.word }));
  const code =
    'await new Promise((resolve) => { comms.open("page", { word: "hi" }).onMessage = (m) => resolve(m.data) })';
  assert.equal(await book.value(code), "{ echo: 'hi' }");

  const unknown = book.kernel.createComm("nobody");
  await new Promise((resolve) => {
    unknown.onClose = resolve;
    unknown.open({});
  });
});

test("a restart forgets the variables and starts the count again", async () => {
  await book.ok("const before = 1");
  await book.kernel.restart();
  const cell = await book.ok("typeof before");
  assert.deepEqual([cell.data["text/plain"], cell.reply.execution_count], ["'undefined'", 1]);
});
