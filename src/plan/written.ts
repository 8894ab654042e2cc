// Which terms the user wrote, and where. Plans are plain data, so this is kept beside them.

import { CallSite } from "../call-site.js";
import { type Macro, partsOf, type Term } from "./term.js";

export interface Written {
  /** The function or method that the user called. */
  readonly name: string;
  readonly site: CallSite;
}

/** By a member that a term keeps when its arguments are rewritten. */
const written = new WeakMap<object, Written>();

const keyOf = (term: Term): object =>
  term.kind === "call" ? term.options : term.kind === "macro" ? term.expand : term;

export const writtenOf = (term: Term): Written | undefined => written.get(keyOf(term));

/** Notes that the user's code is making this term now. */
export function noted<T extends Term>(name: string, term: T): T {
  written.set(keyOf(term), { name, site: new CallSite() });
  return term;
}

/** The calls that a macro expands to were written where it was. */
export function inheriting(macro: Macro, expansion: Term): Term {
  const own = writtenOf(macro);
  for (const part of own ? partsOf([expansion], new Set(macro.args)) : []) {
    if (own && "args" in part && !writtenOf(part) && !macro.args.includes(part)) written.set(keyOf(part), own);
  }
  return expansion;
}
