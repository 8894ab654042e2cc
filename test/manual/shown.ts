// Runs an example, and holds it to the results that its comments show.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import ts from "typescript";
import { formatValues } from "#src/arrow/format.js";
import { columnData } from "#src/frame/column.js";

const AsyncFunction = (async () => {}).constructor;

/** A comment on a statement's last line that starts like this is its value. Any other there is a remark. */
const VALUE = /^(["'[{]|-?\d|(null|true|false|NaN)$)/;

function cellsOf(table) {
  const columns = table.columnNames.map((name) => columnData(table.column(name)).chunks.flatMap(formatValues));
  const rows = Array.from({ length: table.numRows }, (_, row) => columns.map((cells) => cells[row] ?? "null"));
  return [table.columnNames, ...rows];
}

/**
 * Gives the number of results that it compared. A statement shows its value in a comment that ends its line, or its table in
 * the comment lines right below it, with two or more spaces between the columns. Every table is computed, shown or not.
 */
export async function runExample(code) {
  const source = ts.createSourceFile("example.ts", code, ts.ScriptTarget.Latest);
  const statements = source.statements.map((statement) => {
    if (ts.isImportDeclaration(statement)) return "";
    if (!ts.isExpressionStatement(statement)) return statement.getText(source);
    const [, comment = "", below] = /^(?: +\/\/ (.*))?((?:\n\/\/ .*)*)/.exec(code.slice(statement.end));
    const text = statement.expression.getText(source);
    const shown = [VALUE.test(comment) ? `[${comment}]` : "undefined", JSON.stringify(below)];
    return `check(${JSON.stringify(text)}, ${text}, ${shown});`;
  });
  let compared = 0;
  function check(text, value, expected, below) {
    const cells = value instanceof bh.Table ? cellsOf(value) : undefined;
    const lines = below.split("\n// ").slice(1);
    if (expected) assert.deepEqual([text, value], [text, ...expected]);
    else if (cells && lines.length > 0)
      assert.deepEqual([text, cells], [text, lines.map((line) => line.split(/ {2,}/))]);
    else return;
    compared++;
  }
  await new AsyncFunction("bh", "col", "check", statements.join("\n"))(bh, bh.col, check);
  return compared;
}
