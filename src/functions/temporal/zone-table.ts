// A zone as kernels read it; see shaders/rows/time/zone.metal. Each is built and uploaded once.

import { DataBuffer, lasting } from "../../device/buffer.js";
import { type RowExpr, table } from "../../primitives/rows/row-expr.js";
import { type Clock, readZone, type ZoneHistory } from "./zone-file.js";

export interface Zone {
  /** Set if its clock never changes. */
  readonly fixed?: Clock;
  readonly table: RowExpr;
}

const BUCKET_SECONDS = 2 ** 22;
const FOR_EVER = 2n ** 62n;

/** Up to eight letters as a number, the first in the low byte. */
function packedLetters(text: string): bigint {
  return Buffer.from(text.slice(0, 8).padEnd(8, "\0"), "latin1").readBigInt64LE();
}

function layOut({ first, changes, cycleStart }: ZoneHistory): BigInt64Array {
  const periods = [[-FOR_EVER, first] as const, ...changes.map(([at, clock]) => [BigInt(at), clock] as const)];
  const start = (changes[0]?.[0] ?? 0) - 1;
  const buckets = Math.floor(((changes.at(-1)?.[0] ?? 0) - start) / BUCKET_SECONDS) + 1;
  let period = 0;
  const index = Array.from({ length: buckets }, (_, bucket) => {
    while (period < changes.length && changes[period][0] <= start + bucket * BUCKET_SECONDS) period++;
    return period;
  });
  const words = [
    ...[periods.length, start, buckets - 1, cycleStart ?? FOR_EVER],
    ...periods.flatMap(([at, { offset, isDst, abbreviation }]) => [
      at,
      2 * offset + Number(isDst),
      packedLetters(abbreviation),
    ]),
    FOR_EVER,
    ...index,
  ];
  return BigInt64Array.from(words, BigInt);
}

const zones = new Map<string, Zone>();

/** Throws for a zone that the system does not know. */
export function zoneNamed(name: string): Zone {
  let zone = zones.get(name);
  if (!zone) {
    const history = readZone(name);
    const buffer = lasting(() => DataBuffer.of(layOut(history)));
    zone = { fixed: history.changes.length === 0 ? history.first : undefined, table: table("long", () => buffer) };
    zones.set(name, zone);
  }
  return zone;
}
