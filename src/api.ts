// All that the package exports. It lies beside the Python links, which offer the same to Python.

import { installMethods } from "./frame/call.js";
import { installChecks } from "./frame/mistakes/install.js";
import { installVocabulary } from "./frame/vocabulary/install.js";

installMethods();
installVocabulary();
installChecks();

export type { DataType, Field, TimeUnit } from "./arrow/type.js";
export { typeName } from "./arrow/type.js";
export { type Stats, stats } from "./device/stats.js";
export type { Plot } from "./display/plot-spec.js";
export { BroadheadError, type ErrorKind } from "./errors.js";
export { call, countAll } from "./frame/call.js";
export { Column } from "./frame/column.js";
export type { CollectOptions, QueryProgress } from "./frame/compute.js";
export { type ConcatOptions, concat } from "./frame/concat.js";
export { array, table } from "./frame/create.js";
export { col, Expr, lit } from "./frame/expr.js";
export { read, scan } from "./frame/files.js";
export type { DynamicGroups } from "./frame/frame.js";
export { GroupBy } from "./frame/group-by.js";
export type { JoinOptions } from "./frame/join-options.js";
export type { OrderOptions, SortBy, SortOptions, WindowOptions } from "./frame/ordering.js";
export type { Outputs } from "./frame/outputs.js";
export type { ToArrayOptions } from "./frame/plain-values.js";
export { type Columns, type Selector, selectors } from "./frame/selectors.js";
export { type StreamSource, stream } from "./frame/sources.js";
export { type AggregatedStream, type BatchReader, Stream, type StreamGroups } from "./frame/stream.js";
export { Table } from "./frame/table.js";
export type { GroupByDynamicOptions } from "./frame/verbs/dynamic.js";
export type { JoinAsofOptions, JoinWhereOptions } from "./frame/verbs/joins.js";
export type { FillNullOptions } from "./frame/verbs/nulls.js";
export { element, type PivotOptions } from "./frame/verbs/pivot.js";
export type { ExplodeOptions, UnnestOptions, UnpivotOptions } from "./frame/verbs/reshape.js";
export type { RowIndexOptions, SampleOptions, UniqueOptions, ValueCountsOptions } from "./frame/verbs/rows.js";
export { and, not, or } from "./frame/vocabulary/logic.js";
export { concatStr } from "./frame/vocabulary/text.js";
export { type Then, type When, when } from "./frame/vocabulary/when.js";
export type { FileFormat, ReadOptions, WriteOptions } from "./io/options.js";
export type { Progress } from "./io/progress.js";
export { withDevice } from "./primitives/routing/router.js";
export { setWarnings, type WarningSettings } from "./warnings.js";
