import type { Reporter } from "vitest/node";

/** Ends a run with each reason for which tests were skipped, and their number. */
export const skipReporter: Reporter = {
  onTestRunEnd(modules) {
    const counts = new Map<string, number>();
    for (const test of modules.flatMap((module) => [...module.children.allTests("skipped")])) {
      const { note } = test.result() as { note?: string };
      if (note) counts.set(note, (counts.get(note) ?? 0) + 1);
    }
    for (const [reason, count] of counts) console.log(`Skipped ${count}: ${reason}`);
  },
};
