// All that the package exports. It lies beside the Python links, which offer the same to Python.

import { installMethods } from "./frame/call.js";

installMethods();

export type { DataType, Field, TimeUnit } from "./arrow/type.js";
export { typeName } from "./arrow/type.js";
export { type Stats, stats } from "./device/stats.js";
export type { Plot } from "./display/plot-spec.js";
export { BroadheadError, type ErrorKind } from "./errors.js";
export { call, countAll } from "./frame/call.js";
export { Column } from "./frame/column.js";
export { concat } from "./frame/concat.js";
export { array, table } from "./frame/create.js";
export { col, Expr, lit } from "./frame/expr.js";
export { GroupBy } from "./frame/group-by.js";
export type { JoinOptions } from "./frame/join.js";
export type { Outputs } from "./frame/outputs.js";
export type { SortBy, SortOptions } from "./frame/sort.js";
export { Table } from "./frame/table.js";
export * from "./io/index.js";
export { withDevice } from "./primitives/routing/router.js";
