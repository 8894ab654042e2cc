// The type stubs of broadhead.compute, from the registry.

import { pythonFunctions } from "#src/python/registry.js";
import { optionType, shimSource } from "./python.js";

// The functions whose parameters are not their options' are written out in Python, above the list of them.
const [source] = shimSource("_compute.py").split("\nWRITTEN");
const written = Array.from(source.matchAll(/^def ([a-z]\w*)/gm), ([, name]) => name);

const parameter = (option) => `${option.name}: ${optionType(option)} = ...`;

function stub({ name, doc, args, options, optionsClass }) {
  const variadic = args.at(-1)?.startsWith("*");
  const fixed = args.slice(0, variadic ? -1 : undefined).map((arg) => `${arg}: Any`);
  const parameters = [
    ...(fixed.length > 0 ? [...fixed, "/"] : []),
    ...(variadic ? [`${args.at(-1)}: Any`, ...options.map(parameter)] : [...options.map(parameter), "*"]),
    ...(optionsClass ? ["options: Any = None"] : []),
    "memory_pool: Any = None",
  ];
  const spelling = ["and", "or"].includes(name) ? `${name}_` : name;
  return `def ${spelling}(${parameters.join(", ")}) -> Any:\n    ${JSON.stringify(doc)}\n`;
}

const functions = pythonFunctions().filter(({ name, kind }) => kind !== "grouped" && !written.includes(name));
const classes = new Set(pythonFunctions().flatMap(({ optionsClass }) => optionsClass ?? []));

export const computeStubs = `# Generated from the function registry by \`npm run docs\`.

from typing import Any, Literal

from pyarrow import DataType

${written.map((name) => `from ._compute import ${name} as ${name}`).join("\n")}

${[...classes].map((name) => `${name}: Any`).join("\n")}

${functions.map(stub).join("\n")}`;
