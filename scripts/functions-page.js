// docs/functions.md, from the registry.

import { families } from "#src/functions/index.js";
import { snakeCase } from "#src/functions/options.js";

const cell = (text) => text.replace(/[\\|*<]/g, "\\$&");

function typesOf({ signatures }) {
  const shown = signatures.map((classes) => (new Set(classes).size === 1 ? classes[0] : `(${classes.join(", ")})`));
  return [...new Set(shown)].join(", ");
}

function row(declaration) {
  const { name, args, options, doc, onHost, limit } = declaration;
  const keywords = Object.keys(options?.fields ?? {}).map(snakeCase);
  const call = `\`${name}\`(${cell([args.join(", "), keywords.join(", ")].filter(Boolean).join("; "))})`;
  const where = onHost ? `Device. On the host: ${cell(onHost)}` : "Device";
  return `| ${call} | ${cell(doc)} | ${typesOf(declaration)} | ${where} | ${cell(limit ?? "")} |`;
}

const sections = Object.entries(families).map(([family, declarations]) =>
  [
    `## ${family}\n`,
    "| Function (arguments; options) | Gives | Types | Runs on | Limit |",
    "|---|---|---|---|---|",
    ...declarations.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map(row),
  ].join("\n"),
);

export const functionsPage = `# Functions

<!-- Generated from the registry by \`npm run docs\`. -->

All ${Object.values(families).flat().length} functions, by their names in \`bh.call\` and \`broadhead.compute\`. Methods and options are in camelCase in
TypeScript. [differences.md](differences.md) says where the answers differ from pyarrow's.

"Device" is whichever of the CPU, CUDA and Metal [is chosen](devices.md#routing). \`string\` and \`binary\` stand for the
plain, large and view layouts, \`list\` for all five, and \`numeric\` for the integers, float32 and float64. A type on
its own serves every argument. Dictionary and run-end encoded columns are taken wherever their values are.

${sections.join("\n\n")}
`;
