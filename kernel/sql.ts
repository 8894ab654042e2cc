// %%sql cells. They see the tables and values of both languages by name, and TypeScript's come first.

import { loadEngine, loadSql } from "../src/kernel-api.js";
import { variables } from "./cells/variables.js";
import type { Origin } from "./origin.js";

/** A string, a comment, a quoted name, a parameter or a word. A colon after a value is part of a cast or a slice. */
const TOKEN =
  /'(?:[^']|'')*'|--.*|\/\*[\s\S]*?\*\/|["`](?<quoted>[^"`]*)["`]|(?:\$|(?<![\w:'"])::?)(?<parameter>[\p{L}_][\p{L}\p{N}_]*)|(?<word>[\p{L}_][\p{L}\p{N}_$]*)/gu;

/** The words that could name a table, and the names of the parameters. */
export function namesIn(text: string): { words: string[]; parameters: string[] } {
  const [words, parameters] = [new Set<string>(), new Set<string>()];
  for (const { 0: token, groups: { quoted, parameter, word } = {} } of text.matchAll(TOKEN)) {
    if (parameter && !token.startsWith("::")) parameters.add(parameter);
    else if (quoted ?? word) words.add(quoted ?? word);
  }
  return { words: [...words], parameters: [...parameters] };
}

const namedTwice = new Set<string>();

/** The cell's result. With a `name`, it also becomes that TypeScript variable. */
export async function runSql(origin: Origin, text: string, name: string | undefined): Promise<unknown> {
  const { Table, Stream } = loadEngine();
  const { words, parameters } = namesIn(text);
  const own = (names: string[]): [string, unknown][] =>
    names.filter(variables.has).map((each) => [each, variables.get(each)]);
  const tables = own(words).filter(([, value]) => value instanceof Table || value instanceof Stream);
  const values = own(parameters).filter(([, value]) => value !== undefined);
  const reply = await loadSql().invokeSql("run_in_cell", text, new Map(tables), new Map(values), words, parameters);
  const [result, inBoth] = reply as [unknown, string[]];
  for (const table of inBoth.filter((each) => !namedTwice.has(each))) {
    namedTwice.add(table);
    origin.write("stderr", `Both languages have a table named ${table}. SQL reads TypeScript's.\n`);
  }
  if (name) variables.set(name, result);
  return result;
}
