// Moves each predicate as near to its sources as it can go. Only one that cannot fail moves, since further down it sees
// rows that it would not have seen as written.

import { sameType } from "../arrow/type.js";
import type { JoinKey, JoinKind, JoinNode, Plan, PlanNode } from "../plan/node.js";
import { columnsIn, type PlanColumn, partsOf, rewriter, type Term } from "../plan/term.js";
import { hasExactKeys, traitsOf } from "../plan/traits.js";
import { filterOver, mapInputs, mapRoots, readsOnly, withInputs } from "../plan/walk.js";
import { impliedBy } from "./implied-predicates.js";

/** A predicate does not grow past this by taking in the terms of the columns that it reads. */
const MOST_SUBSTITUTED_PARTS = 64;

const COMPARISONS = new Set(["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]);

const isSafe = (term: Term): boolean => traitsOf(term).isSafe;

function split<T>(items: readonly T[], test: (item: T) => boolean): [passed: T[], failed: T[]] {
  return [items.filter(test), items.filter((item) => !test(item))];
}

const replacing = (pairs: readonly (readonly [PlanColumn, Term])[]): ((term: Term) => Term) => {
  const replacements = new Map<Term, Term>(pairs);
  return rewriter((term) => replacements.get(term));
};

/** Whether the two columns have the very same value wherever they match. */
const areInterchangeable = ({ left, right }: Pick<JoinKey, "left" | "right">): boolean =>
  sameType(left.field.type, right.field.type) && hasExactKeys(left.field.type);

/** Whether a predicate is false or null in every row where these columns are all null. */
function rejectsNulls(predicate: Term, columns: readonly PlanColumn[]): boolean {
  const isStrict = predicate.kind === "call" && (COMPARISONS.has(predicate.name) || predicate.name === "is_valid");
  return isStrict && predicate.args.some((arg) => arg.kind === "column" && columns.includes(arg));
}

/** A cross join whose rows are then compared for equality is a join on those columns. */
function keyOf(predicate: Term, [left, right]: readonly PlanNode[]): JoinKey | undefined {
  if (predicate.kind !== "call" || predicate.name !== "equal") return undefined;
  const [one, other] = [left, right].map(({ columns }) => columns.find((column) => predicate.args.includes(column)));
  if (
    !one ||
    !other ||
    !areInterchangeable({ left: one, right: other }) ||
    "value" in one.field.type ||
    "values" in one.field.type
  )
    return undefined;
  return { left: one, right: other, type: one.field.type };
}

function intoJoin(given: JoinNode, above: readonly Term[]): PlanNode {
  const [left, right] = given.inputs;
  let [node, predicates] = [given, above];
  if (node.how === "left" && node.where.length === 0 && predicates.some((term) => rejectsNulls(term, right.columns))) {
    node = { ...node, how: "inner" };
  }
  if (node.how === "inner" && node.keys.length === 0) {
    node = { ...node, keys: predicates.flatMap((term) => keyOf(term, node.inputs) ?? []) };
    predicates = predicates.filter((term) => !keyOf(term, node.inputs));
  }
  const is = (...kinds: JoinKind[]): boolean => kinds.includes(node.how);
  const [onLeft, onRight] = [readsOnly(left.columns), readsOnly(right.columns)];

  // A side's rows can be dropped before the join unless nulls would then take their place.
  const [toLeft, rest] = split(predicates, (term) => !is("right", "full") && onLeft(term));
  const [toRight, stay] = split(rest, (term) => is("inner", "right") && onRight(term));
  for (const term of stay) {
    if (is("inner", "left")) toLeft.push(...impliedBy(term, onLeft));
    if (is("inner")) toRight.push(...impliedBy(term, onRight));
  }
  // A row that fails a condition of the join matches nothing, so it can go unless unmatched rows are kept.
  const where = node.where.filter((term) => {
    if (!isSafe(term)) return true;
    if (is("inner", "left", "semi", "anti") && onRight(term)) toRight.push(term);
    else if (is("inner", "right", "semi") && onLeft(term)) toLeft.push(term);
    else return true;
    return false;
  });

  // What holds for a key on one side holds for its matches on the other.
  const equal = node.keys.filter(areInterchangeable);
  const across = (terms: readonly Term[], from: "left" | "right", to: "left" | "right"): Term[] =>
    terms
      .filter((term) => columnsIn([term]).length > 0)
      .filter(readsOnly(equal.map((key) => key[from])))
      .map(replacing(equal.map((key) => [key[from], key[to]])));
  const alsoRight = is("right", "full") ? [] : across(toLeft, "left", "right");
  const alsoLeft = is("inner", "semi", "right") ? across(toRight, "right", "left") : [];
  const inputs = [pushed(left, [...toLeft, ...alsoLeft]), pushed(right, [...toRight, ...alsoRight])];
  return filterOver(withInputs({ ...node, where }, inputs), stay);
}

/** Pushes down those predicates that `lowered` gives a form for, and keeps the others above the node. */
function through(node: PlanNode, predicates: readonly Term[], lowered: (term: Term) => Term | undefined): PlanNode {
  const forms = predicates.map(lowered);
  const below = forms.filter((form) => form !== undefined);
  return filterOver(
    mapInputs(node, (input) => pushed(input, below)),
    predicates.filter((_, i) => !forms[i]),
  );
}

/** The node's rows for which the predicates, none of which can fail, are all true. */
function pushed(node: PlanNode, predicates: readonly Term[]): PlanNode {
  switch (node.kind) {
    case "filter": {
      const [movable, fixed] = split(node.predicates, isSafe);
      return filterOver(pushed(node.inputs[0], [...movable, ...predicates]), fixed);
    }
    case "project": {
      const substitute = replacing(node.computed.map(({ column, term }) => [column, term]));
      const isSmall = (terms: readonly Term[]): boolean => partsOf(terms).size <= MOST_SUBSTITUTED_PARTS;
      return through(node, predicates, (term) => {
        const reads = columnsIn([term]);
        const taken = node.computed.filter(({ column }) => reads.includes(column)).map((each) => each.term);
        if (taken.length === 0) return term;
        return taken.every(isSafe) && isSmall([term, ...taken]) && isSafe(substitute(term))
          ? substitute(term)
          : undefined;
      });
    }
    case "sort":
      return through(node, predicates, (term) => (node.limit === undefined ? term : undefined));
    case "aggregate":
    case "distinct":
    case "groupHead": {
      // A predicate on the keys keeps or drops whole groups.
      const onKeys = readsOnly(node.keys.filter(({ field }) => hasExactKeys(field.type)));
      return through(node, predicates, (term) => (node.keys.length > 0 && onKeys(term) ? term : undefined));
    }
    case "explode": {
      const onInput = readsOnly(node.inputs[0].columns);
      return through(node, predicates, (term) => (onInput(term) ? term : undefined));
    }
    case "asof": {
      const [left, right] = node.inputs;
      const [toLeft, stay] = split(predicates, readsOnly(left.columns));
      return filterOver(withInputs(node, [pushed(left, toLeft), pushed(right, [])]), stay);
    }
    case "concat": {
      const inputs = node.inputs.map((input, i) =>
        pushed(input, predicates.map(replacing(node.columns.map((column, n) => [column, node.sources[i][n]])))),
      );
      return withInputs(node, inputs);
    }
    case "join":
      return intoJoin(node, predicates);
    default:
      return through(node, predicates, () => undefined);
  }
}

export function pushPredicates(plan: Plan): Plan {
  return mapRoots(plan, (root) => pushed(root, []));
}
