// Writes names, types, values and docstrings as Python does.

import { readFileSync } from "node:fs";
import { snakeCase } from "#src/functions/options.js";

export const shimSource = (name) =>
  readFileSync(new URL(`../../python-shim/broadhead/${name}`, import.meta.url), "utf8");

const KEYWORDS = new Set(
  "and as assert class def del else except for from global if import in is lambda not or pass raise with".split(" "),
);

/** A keyword ends with an underscore. */
export const pythonName = (name) => (KEYWORDS.has(name) ? `${name}_` : snakeCase(name));

export const literalType = (choices) => `Literal[${choices.map((choice) => JSON.stringify(choice)).join(", ")}]`;

const TYPES = { bool: "bool", integer: "int", number: "float", string: "str | bytes" };

export function optionType({ kind, choices, required, default: byDefault }) {
  const type = choices ? literalType(choices) : TYPES[kind];
  return type ? `${type}${!required && byDefault === null ? " | None" : ""}` : "Any";
}

/** An ellipsis stands for a default that is not a plain value. */
export function defaultOf({ required, default: value }) {
  if (typeof value === "boolean") return value ? "True" : "False";
  return !required && (typeof value === "string" || Number.isFinite(value)) ? JSON.stringify(value) : "...";
}

/** TypeScript's comment, with the code in it spelled as Python's. */
export function inPythonsWords(text) {
  const respelled = (code) =>
    code
      .replace(/^\{ (\w+): (.+) \}$/, "$1=$2")
      .replace(/\b[a-z]+[A-Z]\w*/g, snakeCase)
      .replace(/\b(true|false)\b/g, (word) => word[0].toUpperCase() + word.slice(1));
  return text.replace(/`([^`]+)`/g, (_, code) => `\`${respelled(code)}\``);
}

export function docstring(paragraphs) {
  const text = paragraphs
    .filter(Boolean)
    .join("\n\n")
    .replaceAll("\\", "\\\\")
    .replace(/"(?="|$)/g, '\\"');
  return `"""${text}${text.includes("\n") ? "\n" : ""}"""`.replace(/^(?=.)/gm, "        ");
}
