// Regular expressions: the device's automata against the library that parses them.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { RE2JS } from "re2js";
import { costOf, randomNumbers, testOnDevices } from "../support/engine.js";

const LETTERS = [..."aaabbAk \n_1éÉ\u212a日😀"];
const ATOMS = String.raw`a a b k é 😀 . \n [ab] [^a] [a-é] \w \W \s \d \pL \p{Lu} ^ $ \A \z \b \B (?:)`.split(" ");
const REPEATS = "* + ? *? +? ?? {2} {0,2} {1,3}?".split(" ");
const FLAGS = ["", "i", "m", "s", "U"];

function generator(seed) {
  const random = randomNumbers(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const forms = [
    (part) => part() + part(),
    (part) => part() + part() + part(),
    (part) => `(${part()}|${part()})`,
    (part) => `(?:${part()})${pick(REPEATS)}`,
    (part) => `(?${pick(FLAGS)}:${part()})`,
  ];
  const pattern = (depth) => (depth === 0 || random() < 0.15 ? pick(ATOMS) : pick(forms)(() => pattern(depth - 1)));
  const text = () => Array.from({ length: random() * 9 }, () => pick(LETTERS)).join("");
  return { pattern, text };
}

/** What the library's matches imply. It works on UTF-16 here, so it shares no offsets with the engine. */
function expected(regex, text) {
  const matcher = regex.matcher(text);
  const matches = [];
  for (let at = 0; at <= text.length && matcher.find(at); ) {
    const [start, end] = [matcher.start(), matcher.end()];
    matches.push([start, end]);
    at = start < end ? end : end + (text.codePointAt(end) > 0xffff ? 2 : 1);
  }
  const replaced = matches.filter(([, end], i) => end !== matches[i - 1]?.[1]);
  const kept = [...replaced, [text.length]].map(([start], i) => text.slice(replaced[i - 1]?.[1] ?? 0, start));
  const first = matches.length > 0 ? Buffer.byteLength(text.slice(0, matches[0][0])) : -1;
  return [matches.length > 0, first, matches.length, kept.join("#")];
}

function actual(column, pattern) {
  const results = [
    ...["match", "find", "count"].map((verb) => bh.call(`${verb}_substring_regex`, [column], { pattern })),
    bh.call("replace_substring_regex", [column], { pattern, replacement: "#" }),
  ].map((result) => result.toArray());
  return Array.from(results[0], (_, row) => results.map((result) => result[row]));
}

function compare(texts, patterns) {
  const column = bh.array(texts);
  for (const pattern of patterns) {
    const regex = RE2JS.compile(pattern);
    actual(column, pattern).forEach((got, row) => {
      assert.deepEqual(got, expected(regex, texts[row]), JSON.stringify([pattern, texts[row], got]));
    });
  }
}

testOnDevices("random patterns match where the library says", (device) => {
  const { pattern, text } = generator(1);
  const patterns = Array.from({ length: device.name === "emulator" ? 25 : 250 }, () => pattern(4));
  compare(Array.from({ length: 40 }, text), patterns);
});

testOnDevices("a pattern whose automaton is too large gives the same answers", () => {
  const random = randomNumbers(2);
  const text = () => Array.from({ length: random() * 70 }, () => (random() < 0.02 ? "é" : "ab"[+(random() < 0.5)]));
  // The second is small forwards, and large backwards.
  compare(
    Array.from({ length: 40 }, () => text().join("")),
    ["a[ab]{20}b|\\b", "^[ab]{20}a[ab]*"],
  );
});

testOnDevices("patterns that would backtrack for ever answer", () => {
  const column = bh.array(["a".repeat(20_000), `${"a".repeat(20_000)}!`]);
  for (const pattern of ["^(a+)+$", "^(a|aa)*$", "^(.*a){30}$", "^(a?){100}a{100,}$"]) {
    assert.deepEqual(bh.call("match_substring_regex", [column], { pattern }).toArray(), [true, false], pattern);
  }
  assert.deepEqual(bh.call("match_like", [column], { pattern: "%a".repeat(30) }).toArray(), [true, false]);
});

testOnDevices("a new pattern costs no compile", () => {
  const column = bh.array(["one two", "three", null]);
  const search = (pattern, replacement) => {
    for (const name of ["match_substring", "match_substring_regex"]) bh.call(name, [column], { pattern }).toArray();
    return bh.call("replace_substring_regex", [column], { pattern, replacement }).toArray();
  };
  search("o", "0");
  const cost = costOf(() => assert.deepEqual(search(String.raw`(?i)\bT\pL+$`, "é"), ["one é", "é", null]));
  assert.equal(cost.compiles, 0);
});

testOnDevices("in binaries only ASCII has case", () => {
  const column = bh.array([Uint8Array.of(0xc9, 0x41), Uint8Array.of(0xe9, 0x41)]);
  for (const pattern of [Uint8Array.of(0xe9, 0x61), "\\xe9+a", Buffer.from("\\Q\xe9a\\E", "latin1")]) {
    assert.deepEqual(bh.call("match_substring_regex", [column], { pattern, ignoreCase: true }).toArray(), [
      false,
      true,
    ]);
  }
});
