// Bad patterns, bad text, and results that are too large.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";
import { testOnDevices } from "../support/engine.js";

const run = (name, column, options) => bh.call(name, [column], options).toArray();

/** Strings that hold these bytes, whatever they are. */
function unchecked(...rows) {
  return bh.call("cast", [bh.array(rows.map((hex) => Buffer.from(hex, "hex")))], {
    targetType: "string",
    allowInvalidUtf8: true,
  });
}

test("an invalid pattern is quoted", () => {
  const names = ["match_substring_regex", "count_substring_regex", "split_pattern_regex", "extract_regex"];
  for (const name of names) {
    for (const pattern of ["ab(c", "[z-a]", "(?=a)", "a{1001}", "*a"]) {
      assert.throws(
        () => run(name, bh.array(["a"]), { pattern }),
        ({ kind, message }) => kind === "invalid" && message.startsWith(name) && message.includes(`'${pattern}'`),
      );
    }
  }
  const rewrite = { pattern: "(a)", replacement: "\\2" };
  assert.throws(() => run("replace_substring_regex", bh.array(["a"]), rewrite), /'\\\\2'.*from 0 to 1/);
  assert.throws(() => run("match_like", bh.array(["a"]), { pattern: Uint8Array.of(0xff) }), /not valid UTF-8/);
});

test("a pattern has a limit", () => {
  const column = bh.array(["a"]);
  assert.throws(() => run("match_substring_regex", column, { pattern: "a".repeat(100_001) }), /100001 .* is 100000/);
  assert.throws(() => run("match_substring_regex", column, { pattern: "((a{999}){999}){999}" }), { kind: "invalid" });
});

testOnDevices("invalid UTF-8 raises, and a character does not run on into the next row", () => {
  // A stray byte, an overlong form, a surrogate, a point past the last, and a character cut in two.
  for (const rows of [["80"], ["c080"], ["eda080"], ["f4908080"], ["f09f", "9880"]]) {
    for (const name of ["utf8_upper", "utf8_is_printable", "utf8_rtrim_whitespace"]) {
      assert.throws(() => run(name, unchecked(...rows)), new RegExp(`${name}: Invalid UTF8`), rows.join());
    }
  }
  assert.deepEqual(run("match_substring_regex", unchecked("f09f", "9880", "ff61"), { pattern: "." }), [
    false,
    false,
    true,
  ]);
});

testOnDevices("a character changes its case, or is found invalid, wherever it lies in a word", () => {
  for (let place = 0; place < 10; place++) {
    const before = "x".repeat(place);
    const texts = ["skipped", `${before}é𐐨ⓐⓑ`, "", `𐐩ü${before}я`];
    const upper = bh.array(texts).slice(1).utf8Upper();
    assert.deepEqual(upper.toArray(), [`${before.toUpperCase()}É𐐀ⒶⒷ`, "", `𐐁Ü${before.toUpperCase()}Я`]);
    assert.deepEqual(upper.utf8Lower().toArray(), texts.slice(1));
    // One byte too many, or too few before a letter or the end.
    for (const bad of ["c3a980", "f09090a880", "8080808080", "e29361", "f09090"]) {
      assert.throws(() => unchecked(`${"78".repeat(place)}${bad}`).utf8Upper(), /Invalid UTF8/, `${bad} at ${place}`);
    }
  }
});

testOnDevices("a result past 2 GB names the large type", () => {
  const texts = bh.array(["ab", "cd", "ef", "gh", "ij"]);
  const tooLarge = (type) => ({ kind: "capacity", message: new RegExp(`Cast the input to large_${type}`) });
  assert.throws(() => run("utf8_lpad", texts, { width: 2 ** 29 }), tooLarge("string"));
  assert.throws(() => bh.call("binary_repeat", [texts, 2 ** 28]).toArray(), tooLarge("string"));
  assert.throws(() => bh.call("binary_repeat", [texts.cast("binary"), 2 ** 28]).toArray(), tooLarge("binary"));
  assert.throws(() => bh.call("binary_repeat", [texts, 2n ** 62n]).toArray(), /limit of 4 GiB/);
});
