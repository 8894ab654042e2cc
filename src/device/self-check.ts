// Before a GPU is trusted with a user's data, it must give the CPU's answers to a short test, bit for bit.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "./addon.js";
import { at } from "./arguments.js";
import { DataBuffer, scoped } from "./buffer.js";
import { compileNow, keyOf } from "./compile.js";
import { uncounted } from "./counters.js";
import { cpuDevice } from "./cpu.js";
import { onDevice } from "./current.js";
import { type Device, GROUP_SIZE } from "./device.js";
import { digest } from "./digest.js";
import { cacheFolder, tryToKeep } from "./disk-cache.js";
import { buildModule } from "./module.js";
import { formOf, launches, Shader } from "./shader.js";

const GROUPS = 16;
const ROWS = GROUPS * GROUP_SIZE;

/** What each word of a row tests, in the order of shaders/common/self_check.metal. */
const TOPICS = [
  "64-bit integer arithmetic",
  "bit counting",
  "float32 arithmetic",
  "float64 arithmetic",
  "float64 conversions",
  "buffers reached by address",
  "SIMD groups",
  "threadgroup memory",
];

/** A row of words for each seed, and then one word of totals. */
export function selfCheckAnswers(device: Device): BigUint64Array {
  const values = BigUint64Array.from({ length: ROWS + 1 }, (_, i) => BigInt(i + 1) ** 3n * 0xd1342543de82ef95n);
  return onDevice(device, () =>
    scoped(() => {
      // They start off a page boundary, as a producer's columns do.
      const seeds = DataBuffer.of(values.subarray(1));
      const out = DataBuffer.filled(ROWS * TOPICS.length * 8 + 8, 0);
      const pieces = [at(seeds, 3), DataBuffer.of(Uint8Array.of(1, 2, 3))];
      const totals = DataBuffer.filled(8, 0);
      const shader = new Shader(formOf("self_check"));
      shader.run("check_items", ROWS, { seeds, pieces, out });
      shader.run("check_groups", GROUPS, { seeds, out, totals });
      out.copyFrom(out.size - 8, totals, 0, 8);
      return new BigUint64Array(out.bytes().slice().buffer);
    }),
  );
}

function faultOf(device: Device): string {
  const [given, right] = [selfCheckAnswers(device), selfCheckAnswers(cpuDevice())];
  const wrong = new Set<string>();
  right.forEach((word, i) => {
    if (given[i] !== word) wrong.add(i === right.length - 1 ? "atomics" : TOPICS[i % TOPICS.length]);
  });
  return wrong.size > 0 ? `its self-check gave wrong answers in ${[...wrong].join(", ")}` : "";
}

/** Named by all that could change the verdict: release, hardware, compiler, prelude and the check itself. */
export function verdictPath(device: Device): string {
  const release = readFileSync(join(packageRoot, "package.json"));
  const key = digest(release, device.name, device.description, keyOf(device, buildModule("gpu/self_check.metal", {})));
  return join(cacheFolder(), "verdicts", key);
}

/**
 * Runs the self-check and keeps its verdict: what was wrong, or "" for a pass. An error is thrown and not kept, since
 * its cause may pass.
 */
export function selfCheck(device: Device): string {
  const ignore = (): void => undefined;
  const fault = uncounted(() => launches.during(ignore, () => compileNow(() => faultOf(device))));
  tryToKeep(verdictPath(device), fault);
  return fault;
}

/** The kept verdict, or else a new one. */
export function verdictOn(device: Device): string {
  const path = verdictPath(device);
  return existsSync(path) ? readFileSync(path, "utf8") : selfCheck(device);
}
