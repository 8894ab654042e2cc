import { readFileSync } from "node:fs";
import { join } from "node:path";
import { filesIn, root } from "../../scripts/shell.js";

export const PAGES = ["README.md", ...filesIn(["docs"], /\.md$/)];

export const textOf = (page) => readFileSync(join(root, page), "utf8");

/** The code of a page's examples in these languages, in order. */
export function examplesOf(page, ...languages) {
  const blocks = [...textOf(page).matchAll(/^```(\w*)\n(.*?)^```/gms)];
  return blocks.filter(([, language]) => languages.includes(language)).map(([, , code]) => code);
}
