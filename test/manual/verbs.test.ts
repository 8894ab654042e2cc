// Every verb's comment has an example, which gives the result that it shows.

import assert from "node:assert/strict";
import ts from "typescript";
import { test } from "vitest";
import { textOf } from "./pages.js";
import { runExample } from "./shown.js";
import "../support/unoptimised.js";

const FILES = ["frame", "table", "stream", "group-by", "concat", "selectors", "verbs/pivot"].map(
  (name) => `src/frame/${name}.ts`,
);

/** A verb is a public method that gives a table, a stream or groups. */
function verbsIn(file) {
  const source = ts.createSourceFile(file, textOf(file), ts.ScriptTarget.Latest);
  const members = source.statements.filter(ts.isClassDeclaration).flatMap(({ members }) => members);
  const verbs = members.filter(
    (member) =>
      ts.isMethodDeclaration(member) &&
      ts.isIdentifier(member.name) &&
      !member.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.OverrideKeyword) &&
      /^(Self|Table|Stream|Aggregated|GroupBy|\w+Groups|Other extends)/.test(member.type?.getText(source)),
  );
  // The first overload has the comment.
  return verbs
    .filter((verb, i) => verb.name.text !== verbs[i - 1]?.name.text && verb.name.text !== "empty")
    .map((verb) => [verb.name.text, source.text.slice(verb.pos, verb.getStart(source))]);
}

test("every verb has an example", () => {
  const verbs = FILES.flatMap(verbsIn);
  assert.ok(verbs.some(([name]) => name === "joinAsof"));
  assert.deepEqual(
    verbs.filter(([, comment]) => !comment.includes("@example")).map(([name]) => name),
    [],
  );
});

for (const file of FILES) {
  test(`the examples of ${file} give what they show`, async () => {
    const examples = Array.from(textOf(file).matchAll(/@example\n(.*?)\*\//gs), ([, code]) =>
      code.replace(/^ *\* ?/gm, ""),
    );
    assert.notEqual(examples.length, 0);
    for (const code of examples) assert.notEqual(await runExample(code), 0, code);
  });
}
