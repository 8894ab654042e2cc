// The cells of each release's manual still run, and each released magic and global still has its effect.
// Add cases here, and change none.

import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import { startJupyter } from "../support/jupyter.js";
import { CELL_PAGES, examplesIn, supplyFiles } from "./recording/examples.js";
import { RECORDS, recordedNames } from "./records.js";

const jupyter = await startJupyter({ env: { BROADHEAD_DEVICE: "cpu" } });
afterAll(() => jupyter.stop());
const book = await jupyter.open();

for (const { release, folder, text } of RECORDS) {
  test(`the cells of the manual of ${release}`, async () => {
    supplyFiles(folder, jupyter.folder);
    const [first, plots] = CELL_PAGES.map((page) => examplesIn(text("manual.md"), "python", "ts").get(page));
    let last;
    for (const cell of first) last = await book.ok(cell);
    assert.match(last.data["text/plain"], /\borigin +mean\n/);
    for (const cell of plots.flatMap((code) => code.trim().split("\n")))
      assert.match(Object.keys((await book.ok(cell)).data).join(), /vegalite/, cell);
  });
}

const MAGICS = {
  "%%python": async () => assert.equal(await book.value("%%python\n7 // 2"), "3"),
  async "%%time"() {
    for (const cell of ["%%time\n1", "%%time\n%%python\n1"]) assert.match((await book.ok(cell)).stdout, /Wall time/);
  },
  "%pip": async () => assert.match((await book.ok("%pip --version")).stdout, /^pip \d/),
};

for (const name of recordedNames("magics")) {
  test(name, MAGICS[name] ?? (() => assert.fail(`A release has ${name}, so give it a case.`)));
}

test("bh, col, require, py and ts", async () => {
  await book.ok('const made = bh.table({ x: [1, 2] }).filter(col("x").greater(1)); py.sent = require("node:path").sep');
  await book.ok('%%python\nfrom broadhead import ts\nanswer = f"{sent}{len(ts.made)}"');
  assert.equal(await book.value("await py.answer"), "'/1'");
});

test("display, its options and its functions", async () => {
  const cell = await book.ok(`
    const shown = display({ "text/x-a": "raw" }, { raw: true, id: "a" });
    display.html("<b>");
    display.markdown("*");
    display({ [Symbol.for("Jupyter.display")]: () => ({ "text/x-own": "own" }) });
    shown.update({ "text/x-a": "second" }, { raw: true });
    display.update("a", { "text/x-a": "third" }, { raw: true });
    display.clear({ wait: true });`);
  const [raw, html, markdown, own] = cell.of("display_data").map(({ data }) => data);
  const texts = [raw["text/x-a"], html["text/html"], markdown["text/markdown"], own["text/x-own"]];
  assert.deepEqual(texts, ["raw", "<b>", "*", "own"]);
  const updates = cell.of("update_display_data").map(({ data, transient }) => transient.display_id + data["text/x-a"]);
  assert.deepEqual(updates, ["asecond", "athird"]);
  assert.deepEqual(cell.of("clear_output"), [{ wait: true }]);
});

test("prompt and prompt.password", async () => {
  const answer = ({ password }) => (password ? "secret" : "");
  const cell = await book.ok('prompt("Name?", "nobody") + prompt.password("Key?")', { answer });
  assert.equal(cell.data["text/plain"], "'nobodysecret'");
});

test("comms.open and comms.register", async () => {
  book.kernel.registerCommTarget("front", () => {});
  const cell = await book.ok(`
    const heard = [];
    comms.register("back", (comm, { data }) => {
      heard.push(data.n);
      comm.onMessage = ({ data }) => heard.push(data.n);
      comm.onClose = ({ data }) => heard.push(data.n);
    });
    const comm = comms.open("front", { n: 1 });
    comm.send({ n: 2 });
    comm.close({ n: 3 });`);
  const sent = ["comm_open", "comm_msg", "comm_close"].map((type) => cell.of(type)[0].data.n);
  assert.deepEqual(sent, [1, 2, 3]);
  const comm = book.kernel.createComm("back");
  await comm.open({ n: 4 }).done;
  await comm.send({ n: 5 }).done;
  await comm.close({ n: 6 }).done;
  assert.equal(await book.value("heard.join()"), "'4,5,6'");
});
