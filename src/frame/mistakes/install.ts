// Adds the checks of arguments.ts to the methods that take a fixed number of arguments.

import { Plot } from "../../display/plot-spec.js";
import { checkNoMore } from "../../errors.js";
import { Column } from "../column.js";
import { Expr } from "../expr.js";
import { Frame } from "../frame.js";
import { BatchReader, Stream } from "../stream.js";
import { Table } from "../table.js";
import { refuseOnPromises, toAwait, wrapMethods } from "./arguments.js";

/** The most arguments that each method takes. The verbs check theirs as they read them. */
const MOST_ARGUMENTS: readonly (readonly [{ readonly prototype: object }, Readonly<Record<string, number>>])[] = [
  [Table, { column: 1, describe: 0, collect: 1, write: 2, toArray: 1, toArrow: 0, explain: 0, dispose: 0 }],
  [Stream, { collect: 1, describe: 0, write: 2, reader: 0 }],
  [Column, { slice: 2, at: 1, describe: 0, toArray: 1, toArrow: 0, explain: 0, dispose: 0 }],
  [Expr, { alias: 1 }],
  [BatchReader, { empty: 0, next: 0, close: 0 }],
  [Plot, { collect: 1 }],
];

/** The methods of columns must be installed first. */
export function installChecks(): void {
  for (const [{ prototype }, counts] of MOST_ARGUMENTS) {
    wrapMethods(
      prototype,
      Object.keys(counts),
      (own, name) =>
        function (...given) {
          checkNoMore(name, given.slice(counts[name]));
          const result = own.apply(this, given);
          return result instanceof Promise && this instanceof Frame ? toAwait(result) : result;
        },
    );
  }
  const members = [Frame, Table, Stream].flatMap(({ prototype }) => Object.getOwnPropertyNames(prototype));
  // Other code asks any object for `toJSON`.
  refuseOnPromises(members.filter((name) => name !== "toJSON"));
}
