// The nodes of `agg`. An aggregate node holds only the aggregates. Its keys are computed before it, and functions of
// aggregates after it.

import { field } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { declarationOf } from "../../functions/index.js";
import type { AggregateNode, Computed, PlanNode } from "../node.js";
import { type Call, isAggregate, partsOf, planColumn, rewriter, type Term, withArguments } from "../term.js";
import { typeOf } from "../traits.js";
import { withInputs } from "../walk.js";
import { type Named, resolver } from "./resolve.js";
import { computed, projected, withColumnsFor, withRowWise } from "./select.js";

/** Within a group's aggregate, these would silently see the rows of all groups. */
function refuseWholeColumnCalls(args: readonly Term[]): void {
  for (const part of partsOf(args)) {
    if (part.kind !== "over" && (part.kind !== "call" || declarationOf(part.name).kind === "row")) continue;
    throw new BroadheadError(
      "unsupported",
      `${part.kind === "over" ? "over" : part.name} works on a whole column, so it cannot stand inside a group's aggregate. ` +
        "Compute it with withColumns first.",
    );
  }
}

export function aggregated(
  input: PlanNode,
  keys: readonly Named[],
  values: readonly Named[],
  ordered = true,
): PlanNode {
  const resolve = resolver(input.columns);
  const found: Computed<Call>[] = [];
  let name = "";
  const overGroups = rewriter((term) => {
    if (term.kind === "column" || term.kind === "over") {
      throw new BroadheadError("invalid", 'Each column in agg needs an aggregate, as in col("a").sum().');
    }
    if (!isAggregate(term)) return undefined;
    found.push({ column: planColumn(field(name, typeOf(term))), term });
    return found[found.length - 1].column;
  });
  const results = values.map(([own, term]) => {
    const resolved = resolve(term);
    name = isAggregate(resolved) ? own : "";
    return computed(own, overGroups(resolved));
  });

  const given = found.flatMap(({ term }) => term.args);
  if (keys.length > 0) refuseWholeColumnCalls(given);
  const [withKeys, keyColumns] = withColumnsFor(
    input,
    keys.map(([, term]) => resolve(term)),
  );
  const [rows, args] = withRowWise(withKeys, given);
  let taken = 0;
  const aggregates = found.map(({ column, term }) => ({
    column,
    term: withArguments(
      term,
      term.args.map(() => args[taken++]),
    ),
  }));
  const node: AggregateNode = { kind: "aggregate", inputs: [], columns: [], keys: keyColumns, aggregates, ordered };
  return projected(withInputs(node, [rows]), [...keys.map(([own], i) => computed(own, keyColumns[i])), ...results]);
}
