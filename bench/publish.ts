// Keeps runs in docs/benchmarks/, and writes their tables into docs/benchmarks.md.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "#src/device/addon.js";
import { type FirstRunReport, markdown as firstRunMarkdown, titleOf as firstRunTitle } from "./first-run/report.js";
import { type QueriesReport, markdown as queriesMarkdown, titleOf } from "./queries/report.js";
import { chart, markdown, sections } from "./report.js";
import type { Report } from "./results.js";

type AnyReport = Report | QueriesReport | FirstRunReport;

const MARK = "<!-- What follows is written by `npm run bench -- --publish NAME`. -->";

/** The page's section for the run that is kept under this name. It also writes the chart that the section shows. */
function sectionOf(folder: string, name: string): string {
  const kept: AnyReport = JSON.parse(readFileSync(join(folder, `${name}.json`), "utf8"));
  if ("benchmark" in kept && kept.benchmark === "first-run")
    return `## ${firstRunTitle(kept)}\n\n${firstRunMarkdown(kept)}`;
  if ("benchmark" in kept) return `## ${titleOf(kept)}\n\n${queriesMarkdown(kept)}`;
  if (sections(kept).length === 0) return `## The Jupyter kernel\n\n${markdown(kept)}`;
  writeFileSync(join(folder, `${name}.svg`), chart(kept));
  const title = kept.gpu?.name ?? `CPU, ${kept.cores} cores`;
  return `## ${title}\n\n![Speed against the fastest peer of each case](benchmarks/${name}.svg)\n\n${markdown(kept, true)}`;
}

/** Keeps the run as docs/benchmarks/NAME.json, and rewrites the page's tables from all the runs kept there. */
export function publish(report: AnyReport, name: string, docs = join(packageRoot, "docs")): void {
  const folder = join(docs, "benchmarks");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(report)}\n`);
  // Whole queries come first, since they are what a user waits for.
  const files = readdirSync(folder).filter((file) => file.endsWith(".json"));
  const isWhole = (file: string): number => Number(/^(tpch|events|first-run)-/.test(file));
  const parts = files
    .sort()
    .sort((a, b) => isWhole(b) - isWhole(a))
    .map((file) => sectionOf(folder, file.slice(0, -".json".length)));
  const page = join(docs, "benchmarks.md");
  writeFileSync(page, [`${readFileSync(page, "utf8").split(MARK)[0]}${MARK}\n`, ...parts].join("\n"));
}
