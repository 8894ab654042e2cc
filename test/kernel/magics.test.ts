import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, test } from "vitest";
import { startJupyter } from "../support/jupyter.js";

for (const link of ["auto", "shared-memory"]) {
  describe(`IPython's magics, with BROADHEAD_BRIDGE=${link}`, async () => {
    const jupyter = await startJupyter({ env: { BROADHEAD_BRIDGE: link } });
    afterAll(() => jupyter.stop());
    const book = await jupyter.open();
    mkdirSync(join(jupyter.folder, "inner"));
    writeFileSync(join(jupyter.folder, "inner/a.py"), "a = 1\n");
    writeFileSync(join(jupyter.folder, "inner/b.ts"), "const b = 2;\n");

    test("! runs a command, unless it negates a variable", async () => {
      await book.ok("const done = false, echo = 1");
      assert.equal((await book.ok("!ls")).stdout.trim(), "inner");
      assert.equal((await book.ok("!echo hello")).stdout.trim(), "hello");
      assert.deepEqual([await book.value("!done"), await book.value("!echo || !true")], ["true", "false"]);
    });

    test("comments of either language may stand above a magic", async () => {
      assert.equal(await book.value("// one\n# two\n/* three */\n%%python\n7 // 2"), "3");
      assert.match((await book.ok("// timed\n%%time\n1")).stdout, /^Wall time/);
    });

    test("%load fills the cell with code of either language", async () => {
      const loaded = async (path) => (await book.ok(`%load ${path}`)).reply.payload[0];
      assert.deepEqual(await loaded("inner/a.py"), {
        source: "set_next_input",
        text: "%%python\n# %load inner/a.py\na = 1\n",
        replace: true,
      });
      assert.equal((await loaded("inner/b.ts")).text, "// %load inner/b.ts\nconst b = 2;\n");
    });

    test("%reset keeps ts", async () => {
      await book.ok("%%python\ngone = 1");
      await book.ok("%reset -f");
      assert.equal(await book.value("%%python\nts.done, 'gone' in globals()"), "(False, False)");
      assert.deepEqual(await book.matches("py.‸"), []);
    });

    test("the two languages share a working folder", async () => {
      await book.ok("%cd inner");
      assert.equal(await book.value('process.cwd().endsWith("/inner") && require("fs").existsSync("a.py")'), "true");
      await book.ok('process.chdir("..")');
      assert.equal(await book.value("%%python\nimport os; os.listdir()"), "['inner']");
    });
  });
}
