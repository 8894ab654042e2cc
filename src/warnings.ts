// Warnings for the user. They are Node's, unless the work was asked for by a caller that shows them itself.

import { AsyncLocalStorage } from "node:async_hooks";

/** Returns false if it can no longer show a warning. */
export type WarningReceiver = (message: string) => boolean;

const receivers = new AsyncLocalStorage<WarningReceiver>();

export function warn(message: string): void {
  if (!receivers.getStore()?.(message)) process.emitWarning(message);
}

/** Runs `work`, and gives `receiver` the warnings that it raises, at once or after an `await`. */
export function withWarningsTo<T>(receiver: WarningReceiver, work: () => T): T {
  return receivers.run(receiver, work);
}
