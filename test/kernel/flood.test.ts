import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import { startJupyter, until } from "../support/jupyter.js";

// In this small a heap, a kernel that kept anything for each line would abort within seconds.
const jupyter = await startJupyter({ env: { NODE_OPTIONS: "--max-old-space-size=64" } });
afterAll(() => jupyter.stop());
const book = await jupyter.open();

const shown = (cell) =>
  [...cell.of("display_data"), ...cell.of("update_display_data")].map(({ data }) => data["text/plain"]);
const notice = (cell) => shown(cell).findLast((text) => text.startsWith("Too much output"));
const leftOut = (cell) => Number(/[\d,]+/.exec(notice(cell) ?? "0")[0].replaceAll(",", ""));

for (const [code, least] of [
  ["while (true) console.log(k++)", 3e6],
  ["while (true) display(k++)", 2000],
  ['k++; require("child_process").execSync("yes", { stdio: "inherit" })', 3e6],
  ['%%python\nwhile True: print("a line of some length")', 3e6],
]) {
  test(`an endless flood is cut and can be stopped: ${code}`, async () => {
    await book.ok('let k = 0; const kept = "kept"');
    const cell = book.start(code);
    await until(() => leftOut(cell) > least, "the notice");
    await book.kernel.interrupt();
    assert.equal((await cell.done).reply.status, "error");
    assert.ok(cell.stdout.length < 2e6 && cell.of("display_data").length < 4000);
    assert.equal(await book.value("kept"), "'kept'");
  });
}

test("the notice counts what was left out and shows the last lines, and the result still comes", async () => {
  const cell = await book.ok('for (let i = 0; i < 30000; i++) console.log(String(i).padStart(99)); display(1); "end"');
  assert.equal(cell.stdout.length + leftOut(cell), 3e6);
  assert.match(cell.stdout, /\d\n$/);
  assert.match(notice(cell), /The latest lines:\n +29980\n[\s\S]* 29999$/);
  assert.deepEqual([shown(cell).includes("1"), cell.data["text/plain"]], [true, "'end'"]);
});

test("of a flood of updates or of cleared outputs, few are sent, and always the last", async () => {
  const updated = await book.ok("const line = display(0); for (let i = 1; i <= 4000; i++) line.update(i)");
  assert.ok(updated.messages.length < 2000);
  assert.equal(shown(updated).at(-1), "4000");
  const cleared = await book.ok("for (let i = 1; i <= 4000; i++) { display.clear({ wait: true }); display(i) }");
  assert.ok(cleared.messages.length < 2000);
  assert.equal(shown(cleared).at(-1), "4000");
});
