// What the manual points to is there.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "vitest";
import { root } from "../../scripts/shell.js";
import { PAGES, textOf } from "./pages.js";

const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

/** Each `page: mention` for which the test of the pattern's groups fails. */
function broken(pattern, holds) {
  const mentions = PAGES.flatMap((page) => [...textOf(page).matchAll(pattern)].map((match) => [page, ...match]));
  assert.notEqual(mentions.length, 0);
  return mentions.filter(([page, , ...groups]) => !holds(page, ...groups)).map(([page, text]) => `${page}: ${text}`);
}

test("every link leads to a file, and to a heading if it names one", () => {
  const leads = (page, path, anchor) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(root, target))) return false;
    return !anchor || [...textOf(target).matchAll(/^#+ (.*)/gm)].some(([, heading]) => anchorOf(heading) === anchor);
  };
  assert.deepEqual(broken(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g, leads), []);
});

test("every script and source file that is named exists", () => {
  const { scripts } = JSON.parse(textOf("package.json"));
  const isScript = (_, name) => name in scripts;
  const isFile = (_, path) => existsSync(join(root, path));
  assert.deepEqual(broken(/npm run ([\w:-]+)/g, isScript), []);
  assert.deepEqual(broken(/[` ]((?:src|kernel|native|shaders|scripts|test|bench)\/[\w./-]*)[` ]/g, isFile), []);
});

test("the README lists every page", () => {
  const unlisted = PAGES.filter((page) => page !== "README.md" && !textOf("README.md").includes(`(${page})`));
  assert.deepEqual(unlisted, []);
});
