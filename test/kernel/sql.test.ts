import assert from "node:assert/strict";
import { afterAll, describe, test } from "vitest";
import { startJupyter } from "../support/jupyter.js";

for (const link of ["auto", "shared-memory"]) {
  describe(`SQL, with BROADHEAD_BRIDGE=${link}`, async () => {
    const jupyter = await startJupyter({ env: { BROADHEAD_BRIDGE: link } });
    afterAll(() => jupyter.stop());
    const book = await jupyter.open();
    const failure = async (code) => (await book.run(code)).reply.evalue;

    test("a cell sees the tables and values of both languages, and names its result", async () => {
      await book.ok(`const towns = bh.table({ town: ["Ayr", "Cork", "it's"], rain: [4.5, 0.5, 2] }), other = "it's"`);
      await book.ok(
        '%%python\nimport polars as pl\ndays = pl.DataFrame({"town": ["Ayr", "Cork"], "n": [3, 2]}); least = 1',
      );
      const shown = await book.value(`%%sql wet
        select town, n -- not $absent
        from towns left join "days" using (town) where rain::double > $least and town <> $other and town <> ':absent'`);
      assert.match(shown, /Ayr +3/);
      assert.equal(await book.value("wet.toArray()"), "[ { town: 'Ayr', n: 3n } ]");
      assert.equal(await book.value("%%python\nts.wet.shape"), "(1, 2)");
      assert.match((await book.ok("%%time\n%%sql\nselect count(*) from wet")).stdout, /^Wall time/);
    });

    test("a name that both languages have is TypeScript's, and the cell says so once", async () => {
      await book.ok("%%python\ntowns = days");
      const [first, second] = [
        await book.ok("%%sql\nselect rain from towns"),
        await book.ok("%%sql\nselect rain from towns"),
      ];
      assert.deepEqual(
        [first.stderr, second.stderr],
        ["Both languages have a table named towns. SQL reads TypeScript's.\n", ""],
      );
    });

    test("mistakes are named", async () => {
      assert.match(await failure("%%sql\nselect ran from towns"), /^sql: .*"ran".*Did you mean "rain"/s);
      assert.match(await failure("%%sql\nselect * from twons"), /'twons' was not found/);
      assert.match(await failure("%%sql\nselect $absent"), /a variable for the parameter \$absent/);
      assert.match(await failure("%%sql select 1"), /Begin the query on the next line/);
      assert.match(await failure("%%sql\n"), /needs a query/);
      assert.match(await failure('await bh.sql("select 1", [towns])'), /the tables by name/);
      assert.match(await failure('await bh.sql("select $a", {}, { a: undefined })'), /a is undefined/);
    });

    test("Tab offers tables, their columns and parameters", async () => {
      assert.deepEqual(await book.matches("%%sql\nselect ra‸ from towns"), ["rain"]);
      assert.deepEqual(await book.matches("%%sql\nselect * from we‸"), ["wet"]);
      assert.deepEqual(await book.matches("%%sql\nselect $oth‸"), ["other"]);
    });

    test("bh.sql binds values by name or by position, and a Date fits any column of times", async () => {
      await book.ok(`async function count(type, where, params) {
        const t = bh.table({ at: bh.array([new Date("2024-01-01"), new Date("2024-01-03")], type) });
        return (await bh.sql("select * from t where " + where, { t }, params)).numRows;
      }`);
      for (const type of ["date32", "timestamp[us]", "timestamp[ms, tz=Asia/Tokyo]"]) {
        assert.equal(await book.value(`await count("${type}", "at > $t", { t: new Date("2024-01-02T20:00Z") })`), "1");
      }
      assert.equal(await book.value('await count("date32", "? = ?", ["1 or true", "1"])'), "0");
    });
  });
}
