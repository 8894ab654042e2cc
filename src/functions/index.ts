// The registry. A family's declarations are listed in its folder's index.

import type { Datum } from "../arrow/data.js";
import { BroadheadError, suggest } from "../errors.js";
import { aggregates } from "./aggregates/index.js";
import { callDeclared } from "./call.js";
import type { Declaration } from "./declaration.js";
import { nested } from "./nested/index.js";
import { numbers } from "./numbers/index.js";
import type { GivenOptions } from "./options.js";
import { polars } from "./polars/index.js";
import { selections } from "./selections/index.js";
import { sets } from "./sets/index.js";
import { sorts } from "./sorts/index.js";
import { strings } from "./strings/index.js";
import { temporal } from "./temporal/index.js";
import { windows } from "./windows/index.js";

/** The declarations by family, in the order of the coverage page. */
export const families: Readonly<Record<string, readonly Declaration[]>> = {
  Numbers: numbers,
  Aggregates: aggregates,
  Selections: selections,
  Sorts: sorts,
  Windows: windows,
  "Sets and hashes": sets,
  Strings: strings,
  Time: temporal,
  "Nested data": nested,
};

export const declarations: ReadonlyMap<string, Declaration> = new Map(
  Object.values(families).flatMap((family) => family.map((declaration) => [declaration.name, declaration] as const)),
);

const forTerms: ReadonlyMap<string, Declaration> = new Map(
  polars.map((declaration) => [declaration.name, declaration]),
);

/** A function that a plan may call. Those behind Polars' names are among them, though users cannot call them by name. */
export function declarationOf(name: string): Declaration {
  return forTerms.get(name) ?? publicDeclarationOf(name);
}

/** A function that users can call by name. */
export function publicDeclarationOf(name: string): Declaration {
  const declaration = declarations.get(name);
  if (declaration) return declaration;
  throw new BroadheadError(
    "key",
    `There is no function ${JSON.stringify(name)}. ${suggest(name, declarations.keys())}`,
  );
}

/** The result's buffers are the caller's to retain; otherwise they last until they are collected. */
export function callFunction(name: string, args: readonly Datum[], options?: GivenOptions): Datum {
  return callDeclared(declarationOf(name), args, options);
}
