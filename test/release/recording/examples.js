// A release's manual, reduced to its examples, and what the TypeScript ones give.

import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describeValue } from "./stored.js";

const AsyncFunction = (async () => {}).constructor;
/** Their examples change the source or the tests, and so are no user's programs. */
const FOR_DEVELOPERS = /^docs\/(contributing\/|adding-a-function|testing)/;
/** Their examples are cells, which run in this order in one notebook. */
export const CELL_PAGES = ["README.md", "docs/notebooks.md"];
/** Which kernels ran is no promise, and the clock moves on. */
const UNSTABLE = /\.explain\(|\.plan\(|new Date\(\)/;

const blocksOf = (text) => [...text.matchAll(/^```(ts|python)\n(.*?)^```/gms)];

export function pagesOf(folder) {
  const docs = readdirSync(join(folder, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"));
  return ["README.md", ...docs.sort().map((name) => `docs/${name}`)].filter((page) => !FOR_DEVELOPERS.test(page));
}

/** The examples of a checkout's manual, as Markdown with a heading for each page. */
export function manualOf(folder) {
  const sections = pagesOf(folder).flatMap((page) => {
    const blocks = blocksOf(readFileSync(join(folder, page), "utf8")).map(([block]) => block);
    return blocks.length > 0 ? [`## ${page}`, ...blocks] : [];
  });
  return `${sections.join("\n\n")}\n`;
}

/** The code of a recorded manual's examples in these languages, by page. */
export function examplesIn(manual, ...languages) {
  const pages = manual
    .split(/^## /m)
    .map((section) => [
      section.split("\n")[0],
      blocksOf(section).flatMap(([, language, code]) => (languages.includes(language) ? [code] : [])),
    ]);
  return new Map(pages.filter(([, examples]) => examples.length > 0));
}

export const scriptsIn = (manual) => [...examplesIn(manual, "ts")].filter(([page]) => !CELL_PAGES.includes(page));

/** Puts the files that the examples read into `folder`. */
export function supplyFiles(record, folder) {
  for (const name of ["flights.parquet", "year.parquet"])
    copyFileSync(join(record, "flights.parquet"), join(folder, name));
  writeFileSync(join(folder, "trips.csv"), "zip,delay\n00501,20\n94105,5\n");
}

/** Runs a page's examples, and gives the value of each statement by its first line. */
export async function resultsOf(bh, examples) {
  const results = {};
  const note = (statement, value) => {
    results[statement.split("\n")[0]] = UNSTABLE.test(statement) ? typeof value : describeValue(bh, value);
  };
  const code = examples
    .join("\n")
    .replace(/^import .*/gm, "")
    .replace(/^(?:const (\w+) = )?[a-z].*(?:\n[ })].*)*?;(?= *\/\/|$)/gm, (statement, name) => {
      const label = JSON.stringify(statement);
      return name ? `${statement} note(${label}, ${name});` : `note(${label}, ${statement.slice(0, -1)});`;
    });
  await new AsyncFunction("bh", "col", "note", code)(bh, bh.col, note);
  return results;
}
