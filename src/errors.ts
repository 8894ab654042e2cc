import { inspect, types as kinds } from "node:util";

/** Why an operation failed. Python raises the matching pyarrow exception. */
export type ErrorKind =
  /** A value or argument is not acceptable. */
  | "invalid"
  /** An argument has the wrong type. */
  | "type"
  /** An index is out of range. */
  | "index"
  /** There is no column, field or function of that name. */
  | "key"
  /** The function has no form for these types or options. */
  | "unsupported"
  /** A stated limit was passed. */
  | "capacity"
  | "memory"
  | "io"
  /** A device or its compiler failed. */
  | "device"
  | "interrupted";

export class BroadheadError extends Error {
  override readonly name: string = "BroadheadError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The kind of one of the engine's or the addon's errors; undefined for any other. */
export function kindOf(error: unknown): ErrorKind | undefined {
  return (error as { kind?: ErrorKind } | null)?.kind;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      row.push(Math.min(above[j + 1] + 1, row[j] + 1, above[j] + (a[i] === b[j] ? 0 : 1)));
    }
    above = row;
  }
  return above[b.length];
}

/** The known name that an unknown one is most like, if any is close. */
export function nearestName(name: string, names: readonly string[]): string | undefined {
  const distances = names.map((other) =>
    editDistance(name.toLowerCase().slice(0, 64), other.toLowerCase().slice(0, 64)),
  );
  const nearest = distances.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  return nearest <= Math.ceil(name.length / 3) ? names[distances.indexOf(nearest)] : undefined;
}

/** The end of a message about an unknown name: the nearest known one, or else the first few. */
export function suggest(name: string, known: Iterable<string>): string {
  const names = [...known];
  const nearest = nearestName(name, names);
  if (nearest !== undefined) return `Did you mean ${JSON.stringify(nearest)}?`;
  if (names.length === 0) return "There are none.";
  const shown = names.slice(0, 12).map((other) => JSON.stringify(other));
  return `Choose from ${shown.join(", ")}${names.length > shown.length ? ` and ${names.length - shown.length} more` : ""}.`;
}

/** A value, short enough for an error message. */
export function showValue(value: unknown): string {
  if (kinds.isPromise(value)) return "a promise, which needs an `await`";
  return inspect(value, { depth: 1, maxArrayLength: 5, maxStringLength: 60, breakLength: Number.POSITIVE_INFINITY });
}

/** Refuses the arguments past a call's last parameter. */
export function checkNoMore(caller: string, extra: readonly unknown[]): void {
  const first = extra.find((value) => value !== undefined);
  if (first !== undefined) throw new BroadheadError("type", `${caller} got an argument too many: ${showValue(first)}.`);
}
