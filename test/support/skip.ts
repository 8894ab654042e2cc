// Tests that need something which a machine may lack. Vitest's own `skipIf` gives no reason, and it runs the body of a
// skipped suite, which may be the very code that needs the missing thing.

import { describe, type TestFunction, test } from "vitest";

/** A test, which is reported as skipped if there is a reason. */
export function testUnless(reason: string | false, name: string, body: TestFunction) {
  test(name, reason ? ({ skip }) => skip(reason) : body);
}

/** A suite, which is reported as one skipped test if there is a reason. */
export function describeUnless(reason: string | false, name: string, body: () => void) {
  if (reason) test(name, ({ skip }) => skip(reason));
  else describe(name, body);
}
