// All that a release exported is still declared, and is still there at run time.

import assert from "node:assert/strict";
import { join } from "node:path";
import * as bh from "broadhead";
import ts from "typescript";
import { test } from "vitest";
import { COMPILER_OPTIONS } from "./recording/declarations.js";
import { membersOf, objectsOf } from "./recording/objects.js";
import { RECORDS } from "./records.js";

function describeFault({ file, start, messageText }) {
  const line = file?.text.split("\n")[file.getLineAndCharacterOfPosition(start).line];
  return `${line}\n  ${ts.flattenDiagnosticMessageText(messageText, "\n  ")}`;
}

for (const { release, folder, json } of RECORDS) {
  test(`a program that uses every declaration of ${release} still compiles`, () => {
    const path = join(folder, "declarations.ts");
    const program = ts.createProgram([path], COMPILER_OPTIONS);
    const faults = ts.getPreEmitDiagnostics(program, program.getSourceFile(path));
    assert.equal(faults.length, 0, faults.map(describeFault).join("\n"));
  });

  test(`every export, method and property of ${release} is there at run time`, async () => {
    const objects = await objectsOf(bh);
    const missing = Object.entries(json("members.json")).flatMap(([name, members]) => {
      const present = new Set(membersOf(objects[name]));
      return members.split(" ").flatMap((member) => (present.has(member) ? [] : `${name}.${member}`));
    });
    assert.deepEqual(missing, []);
  });
}
