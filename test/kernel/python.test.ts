import assert from "node:assert/strict";
import { afterAll, describe, test } from "vitest";
import { startJupyter, until } from "../support/jupyter.js";

for (const link of ["auto", "shared-memory"]) {
  describe(`Python cells, with BROADHEAD_BRIDGE=${link}`, async () => {
    const jupyter = await startJupyter({ env: { BROADHEAD_BRIDGE: link } });
    afterAll(() => jupyter.stop());
    const book = await jupyter.open();
    const python = (code, options) => book.ok(`%%python\n${code}`, options);

    test("a TypeScript function that Python calls prints under Python's cell, not the one that started Python", async () => {
      await book.ok('async function greet() { await null; console.log("hello") }');
      await python("pass");
      assert.equal((await python("ts.greet()")).stdout, "hello\n");
    });

    test("a Python variable that is used without await says so", async () => {
      await python("unawaited = 1");
      assert.match(await book.failure("py.unawaited.numRows"), /promise, which has no numRows. Put `await`/);
    });

    test("output, results and rich reprs are IPython's", async () => {
      const cell = await python(
        'import os, sys\nprint("out"); print("err", file=sys.stderr)\n' +
          "class Rich:\n  def _repr_html_(self): return '<i>rich</i>'\ndisplay(Rich())\n6 * 7",
      );
      assert.deepEqual([cell.stdout, cell.stderr, cell.data["text/plain"]], ["out\n", "err\n", "42"]);
      assert.equal(cell.of("display_data")[0].data["text/html"], "<i>rich</i>");
      assert.equal(cell.of("execute_result")[0].execution_count, cell.reply.execution_count);
      assert.equal((await python('os.system("echo child");')).stdout, "child\n");
      assert.equal((await python('input("Name?")', { answer: () => "Ada" })).data["text/plain"], "'Ada'");
    });

    test("a Python stream reaches TypeScript unread, and a slow read shows its progress", async () => {
      await python(
        "import broadhead as bh\npulled = []\n" +
          'numbers = bh.stream(pulled.append(n) or {"n": [n]} for n in range(5))',
      );
      await book.ok('const large = (await py.numbers).filter(col("n").greater(2))');
      assert.equal((await python("len(pulled)")).data["text/plain"], "1");
      assert.equal(await book.value('(await large.agg(col("n").sum())).column(0).at(0)'), "7n");
      const slow = await book.ok(`
        const folder = require("fs").mkdtempSync(require("os").tmpdir() + "/broadhead-");
        await bh.table({ a: [1] }).write(folder + "/slow.csv");
        for await (const batch of await bh.scan(folder + "/slow.csv")) await new Promise((done) => setTimeout(done, 1100));
        require("fs").rmSync(folder, { recursive: true })`);
      const shown = slow.of("update_display_data").map(({ data }) => data["text/plain"]);
      assert.match(shown[0], /^Reading slow.csv: \d+% of 1 MB$/);
      assert.equal(shown.at(-1), "");
    });

    test("an exception has its traceback, and neither it nor exit ends the kernel", async () => {
      const cell = await book.run("%%python\nkept = 1\n1 / 0");
      assert.deepEqual([cell.reply.ename, cell.of("error").length], ["ZeroDivisionError", 1]);
      assert.match(cell.traceback, /-> 2 1 \/ 0/);
      await book.run("%%python\nsys.exit(1)");
      assert.equal(await book.value("await py.kept"), "1");
    });

    test("values cross in both directions", async () => {
      await python('record = {"a": [1, 2.5, None], "b": "text"}');
      assert.equal(await book.value("await py.record"), "{ a: [ 1, 2.5, null ], b: 'text' }");
      await book.ok('const settings = { sizes: [1, 2], name: "x" }; py.pushed = [true]');
      assert.equal(await book.value("%%python\nts.settings, pushed"), "({'sizes': [1, 2], 'name': 'x'}, [True])");
      assert.match(await book.failure("await py.recrod"), /recrod/);
      assert.match(await book.failure("%%python\nts.setings"), /setings/);
    });

    test("completion and inspection reach Python", async () => {
      assert.deepEqual(await book.matches("await py.rec‸"), ["record"]);
      const { matches, cursor_start, cursor_end } = await book.complete('%%python\n"😀"; reco‸');
      assert.deepEqual([matches, cursor_start, cursor_end], [["record"], 14, 18]);
      assert.match(await book.inspect("%%python\nlen‸"), /number of items/);
      assert.match(await book.inspect("py.rec‸ord"), /dict/);
    });

    for (const code of ["while True: pass", "import time; time.sleep(1e6)", "input()"]) {
      test(`an interrupt stops ${code}`, async () => {
        const cell = book.start(`%%python\nprint("going", flush=True)\n${code}`, { answer: () => undefined });
        await until(() => cell.stdout, "the cell to start");
        await book.kernel.interrupt();
        assert.equal((await cell.done).reply.ename, "KeyboardInterrupt");
        assert.equal(await book.value("%%python\nkept"), "1");
      });
    }

    test("an interrupt stops a Python function that TypeScript awaits", async () => {
      await python("def forever():\n  while True: pass");
      const cell = book.start('const forever = await py.forever; console.log("going"); await forever()');
      await until(() => cell.stdout, "the cell to start");
      await book.kernel.interrupt();
      assert.equal((await cell.done).reply.ename, "Interrupted");
      assert.equal(await book.value("%%python\nkept"), "1");
    });

    if (link === "auto") {
      test("completion knows the members of what a call returns", async () => {
        await python("import polars as pl");
        assert.deepEqual(await book.matches('%%python\npl.col("a").mea‸'), ["mean"]);
        assert.deepEqual(await book.matches("%%python\nts.sett‸"), [".settings"]);
      });

      test("matplotlib draws inline, and %pip runs in this interpreter", async () => {
        const cell = await python("import matplotlib.pyplot as plt\nplt.plot([1, 2]);");
        assert.match(cell.of("display_data")[0].data["image/png"], /^iVBOR/);
        assert.match((await book.ok("%pip --version")).stdout, /^pip \S+ from .*\.venv/);
      });

      test("the engine's errors name their cause in Python, and the kernel carries on", async () => {
        await python(
          'import broadhead as bh, broadhead.compute as bc, pyarrow as pa\nt = bh.table(pa.table({"a": [1, 2]}))',
        );
        for (const [code, cause] of [
          ['bc.add(pa.array([1]), pa.array(["x"]))', /add.*string/],
          ["bc.add(pa.array([1]), pa.array([1, 2]))", /length/],
          ['t.filter(bh.col("b") > 1)', /"b"/],
          ["bc.take(pa.array([1]), pa.array([7]))", /Index 7/],
        ]) {
          assert.match((await book.run(`%%python\n${code}`)).reply.evalue, cause);
        }
        assert.match((await python("t")).data["text/html"], /<table/);
        assert.equal(await book.value('(await py.t).column("a").sum()'), "3n");
      });
    }
  });
}
