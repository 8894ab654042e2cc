// A query runs long after its expressions were written, perhaps in another cell. This leads its errors back to them.

import { typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { camelCase } from "../../functions/options.js";
import type { PlanNode } from "../../plan/node.js";
import { partsOf } from "../../plan/term.js";
import { traitsOf, typeOf } from "../../plan/traits.js";
import { nodesIn, termsOf } from "../../plan/walk.js";
import { writtenOf } from "../../plan/written.js";

const MOST_PLACES = 3;

/** Starts the error's stack with the places where the function that its message names was written. */
export function blamed(error: unknown, root: PlanNode): unknown {
  if (!(error instanceof BroadheadError)) return error;
  const named = camelCase(error.message.split(":", 1)[0]);
  const calls = [...partsOf([...nodesIn([root])].flatMap(termsOf))].filter((part) => {
    const names = part.kind === "call" ? [part.name, writtenOf(part)?.name ?? ""] : [];
    return names.map(camelCase).includes(named) && !traitsOf(part).isSafe;
  });
  const ofNamedType = calls.filter((call) => error.message.includes(typeName(typeOf(call))));
  const places = new Set(
    (ofNamedType.length > 0 ? ofNamedType : calls).flatMap((call) => writtenOf(call)?.site.frame ?? []),
  );
  const frames = [...places].slice(0, MOST_PLACES).map((frame) => `\n${frame}`);
  error.stack = error.stack?.replace(/(?=\n {4}at )|$/, () => frames.join(""));
  return error;
}
