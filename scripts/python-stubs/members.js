// The classes that give Python's handles their signatures and docstrings, from the engine's declarations.

import { vocabulary } from "#src/frame/vocabulary/index.js";
import { pythonFunctions } from "#src/python/registry.js";
import { defaultOf, docstring, inPythonsWords, optionType, pythonName, shimSource } from "./python.js";
import { membersOf } from "./typescript-members.js";

const option = (field) => `${pythonName(field.name)}: ${optionType(field)} = ${defaultOf(field)}`;
const notesOn = (fields) => fields.map(({ name, doc }) => [pythonName(name), inPythonsWords(doc)]);

function arrowMethod({ method, kind, doc, args, options, optionsClass, polarsOption }) {
  const variadic = args.at(-1).startsWith("*");
  const fixed = args.slice(1).filter((arg) => !arg.startsWith("*"));
  const byName = [...(polarsOption ? [polarsOption] : []), ...(optionsClass ? ["options"] : [])];
  return {
    name: pythonName(method),
    doc,
    parameters: [
      ...(fixed.length > 0 ? [...fixed.map((arg) => `${pythonName(arg)}: Any`), "/"] : []),
      ...(variadic ? [`${args.at(-1)}: Any`] : []),
      ...options.map(option),
      ...(byName.length > 0 && !variadic ? ["*"] : []),
      ...byName.map((name) => `${pythonName(name)}: Any = ...`),
    ],
    notes: notesOn(options),
    result: kind === "aggregate" ? "One" : "Many",
  };
}

/** TypeScript's interface has the comment, and the method's own entry has its parameters and their defaults. */
function polarsMethod({ name, member, doc }) {
  const { parameters, aggregates } = vocabulary[member];
  const fields = Object.entries(parameters).map(([name, field]) => ({ ...field, name }));
  const firstOptional = fields.findIndex(({ required }) => !required);
  const isNeeded = (i) => firstOptional < 0 || i < firstOptional;
  return {
    name,
    doc,
    parameters: fields.map((field, i) => (isNeeded(i) ? option(field).replace(/ = \.\.\.$/, "") : option(field))),
    notes: notesOn(fields),
    result: aggregates ? "One" : "Many",
  };
}

function definition({ name, doc, parameters = [], notes = [], result, isProperty }) {
  if (!doc) throw new Error(`${name} needs a comment in TypeScript, from which Python gets its docstring.`);
  const lines = notes.map(([keyword, text]) => `${keyword}\n${text.replace(/^/gm, "    ")}`);
  const described = lines.length > 0 && ["Parameters", "----------", ...lines].join("\n");
  return `    @${isProperty ? "property\n    @forwarded_property" : "forwarded"}
    def ${name}(${["self", ...parameters].join(", ")}) -> ${result}:
${docstring([doc, described])}
`;
}

function classOf(head, members) {
  const names = members.map(({ name }) => name);
  // Within a class, a method such as `str` hides the type of that name from the annotations.
  const unhidden = (line) =>
    line.replace(/(?<=: |\| |-> )(bool|int|float|str|bytes)\b/g, (type) =>
      names.includes(type) ? `builtins.${type}` : type,
    );
  const body = members.map((member) => definition(member).replace(/^ {4}def .*/m, unhidden));
  return `class ${head}:\n    __slots__ = ()\n\n${body.join("\n")}`;
}

/** What these Python classes define themselves. */
function writtenIn(file, ...classes) {
  const bodies = shimSource(file)
    .split(/^(?=\S)/m)
    .filter((body) => classes.includes(/^class (\w+)/.exec(body)?.[1]));
  return bodies.flatMap((body) => Array.from(body.matchAll(/^ {4}(?:def )?(\w+)(?:\(| = )/gm), ([, name]) => name));
}

const WRITTEN = {
  Column: writtenIn("_handles.py", "Data", "Column"),
  Expr: writtenIn("_expressions.py", "Expr"),
  Table: [...writtenIn("_handles.py", "Data", "Table"), ...writtenIn("_frames.py", "Frame")],
  Stream: [...writtenIn("_streams.py", "Stream"), ...writtenIn("_frames.py", "Frame")],
};

const isPolars = ({ member }) => Object.hasOwn(vocabulary, member);
const functions = [
  ...pythonFunctions()
    .filter(({ method }) => method)
    .map(arrowMethod),
  ...membersOf("Expr").filter(isPolars).map(polarsMethod),
];

function ownClass([owner, written]) {
  const isComputed = owner === "Column" || owner === "Expr";
  const own = membersOf(owner).filter((member) => !written.includes(member.name) && !(isComputed && isPolars(member)));
  const base = isComputed ? `(Functions["${owner}", ${owner === "Expr" ? '"Expr"' : "Any"}])` : "";
  return classOf(`${owner}Members${base}`, own);
}

export const membersModule = `# Generated from the engine's declarations by \`npm run docs\`.
# mypy: disable-error-code="empty-body"
"""The signatures and docstrings of what the handles forward to the engine, for \`help\` and for type checkers."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from ._forwarding import forwarded, forwarded_property

if TYPE_CHECKING:
    from ._expressions import Expr
    from ._handles import Column, Table
    from ._streams import Stream

# What has a value for each row, and what an aggregate gives.
Many = TypeVar("Many")
One = TypeVar("One")


${[classOf("Functions(Generic[Many, One])", functions), ...Object.entries(WRITTEN).map(ownClass)].join("\n\n")}`;
