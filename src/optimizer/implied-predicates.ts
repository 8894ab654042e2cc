// What a predicate of the form `(a and b) or (c and d)` says about some of its columns alone.

import { callTerm, conjunctsOf, operandsOf, type Term } from "../plan/term.js";
import { typeOf } from "../plan/traits.js";
import { Fingerprints } from "./fingerprint.js";

/** Longer chains make predicates that cost more than they save. */
const MOST_ALTERNATIVES = 16;

const chained = (name: string, terms: readonly Term[]): Term =>
  terms.reduce((all, term) => callTerm(name, [all, term]));

/**
 * Predicates that hold wherever this one is true, and that are made only of parts which `isUsable` accepts. What every
 * alternative has in common becomes a predicate of its own.
 */
export function impliedBy(predicate: Term, isUsable: (term: Term) => boolean): Term[] {
  const alternatives = operandsOf(predicate, "or");
  if (alternatives.length < 2 || alternatives.length > MOST_ALTERNATIVES) return [];
  const prints = new Fingerprints();
  const usable = alternatives.map((term) =>
    conjunctsOf(term).filter((part) => isUsable(part) && typeOf(part).id === "bool"),
  );
  if (usable.some((parts) => parts.length > MOST_ALTERNATIVES)) return [];
  const isCommon = (term: Term): boolean =>
    usable.every((parts) => parts.some((part) => prints.ofTerm(part) === prints.ofTerm(term)));
  const rest = usable.map((parts) => parts.filter((part) => !isCommon(part)));
  const either = rest.every((parts) => parts.length > 0)
    ? [
        chained(
          "or_kleene",
          rest.map((parts) => chained("and_kleene", parts)),
        ),
      ]
    : [];
  return [...usable[0].filter(isCommon), ...either];
}
