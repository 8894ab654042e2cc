// How a value that must read before it can be shown, such as a stream, tells a notebook so.

import type { Table } from "../frame/table.js";

/** A property that holds a `Preview`, or undefined if the value can be shown as it is. */
export const PREVIEW: unique symbol = Symbol("preview");

/** Resolves to the value to show instead. It takes the options of `collect`. */
export type Preview = (options?: Parameters<Table["collect"]>[0]) => Promise<unknown>;
