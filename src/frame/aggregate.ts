// The aggregating verb, by groups or over the whole table. It ends a pipeline, and fuses with it.

import { oneChunk } from "../arrow/data.js";
import { field } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { Groups } from "../functions/aggregation.js";
import { evaluate } from "../primitives/evaluate.js";
import { firstValues, group } from "../primitives/hash/group.js";
import { column, isMaterialised } from "../primitives/rows/row-expr.js";
import { GroupBinder, isAggregate } from "./bind.js";
import { checker, fieldOf, overKeptRows, overSource, pipelineOf, routedBy, startPipeline } from "./pipeline.js";
import { portable } from "./portable.js";
import { Relation, type Run } from "./relation.js";
import { partsOf, resolved, type Term } from "./term.js";

export type Named = readonly [name: string, term: Term];

/** The outermost aggregates in the terms. */
function aggregatesIn(terms: readonly Term[], seen = new Set<Term>()): Term[] {
  return terms.flatMap((term) => {
    if (term.kind !== "call" || seen.has(term)) return [];
    seen.add(term);
    return isAggregate(term) ? [term] : aggregatesIn(term.args, seen);
  });
}

const argumentsOf = (terms: readonly Term[]): Term[] =>
  terms.flatMap((term) => (term.kind === "call" ? term.args : []));

/** Within a group's aggregate, these would silently see the rows of all groups. */
function refuseWholeColumnCalls(values: readonly Term[]): void {
  for (const part of partsOf(argumentsOf(aggregatesIn(values)))) {
    if (part.kind !== "call" || part.declaration.kind === "row") continue;
    throw new BroadheadError(
      "unsupported",
      `${part.declaration.name} works on a whole column, so it cannot stand inside a group's aggregate. ` +
        "Compute it with withColumns first.",
    );
  }
}

interface Plan {
  readonly predicates: readonly Term[];
  readonly keyTerms: readonly Term[];
  readonly valueTerms: readonly Term[];
  readonly fuses: boolean;
}

const aggregating = portable(
  "aggregate",
  ({ predicates, keyTerms, valueTerms, fuses }: Plan): Run =>
    ([source]) => {
      const [rows, binder] = (fuses ? overSource : overKeptRows)(predicates, source);
      const keyExprs = keyTerms.map((term) => binder.bind(term));
      const grouping = keyTerms.length > 0 ? group(keyExprs, rows) : undefined;
      const groups = new Groups(rows, grouping);
      const results = new GroupBinder(binder);
      const outputs = results.bindAll(valueTerms);
      results.aggregate(groups);
      if (grouping) outputs.unshift(...keyExprs.map((key) => column(firstValues(key, rows.length, grouping))));
      return { length: groups.count, columns: outputs.map((output) => oneChunk(evaluate(output, groups.count))) };
    },
);

export function aggregated(relation: Relation, keys: readonly Named[], values: readonly Named[]): Relation {
  const given = values.map(([, term]) => term);
  if (keys.length > 0) refuseWholeColumnCalls(given);
  let pipeline = pipelineOf(relation);
  // A column that holds an aggregate of its own must not be taken for one of this verb's.
  if (aggregatesIn(pipeline.columns).length > 0) pipeline = startPipeline(relation);
  const terms = resolved([...keys.map(([, term]) => term), ...given], relation.fields, pipeline.columns);
  const [keyTerms, valueTerms] = [terms.slice(0, keys.length), terms.slice(keys.length)];
  const overRows = checker(pipeline);
  const overGroups = new GroupBinder(overRows);
  const fields = [
    ...keys.map(([name], i) => fieldOf(name, keyTerms[i], overRows.bind(keyTerms[i]), pipeline)),
    ...values.map(([name], i) => field(name, overGroups.bind(valueTerms[i]).type)),
  ];
  const fuses = !overGroups.needsKeptRows && !keyTerms.some((term) => isMaterialised(overRows.bind(term)));

  return Relation.lazy(
    { fields },
    {
      name: keys.length > 0 ? "groupBy" : "agg",
      inputs: [pipeline.source],
      ...routedBy([...pipeline.predicates, ...terms]),
      run: aggregating({ predicates: pipeline.predicates, keyTerms, valueTerms, fuses }),
    },
  );
}
