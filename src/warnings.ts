// Warnings for the user. They are Node's, unless the work was asked for by a caller that shows them itself.

import { AsyncLocalStorage } from "node:async_hooks";
import { CallSite } from "./call-site.js";
import { BroadheadError, suggest } from "./errors.js";

/** Returns false if it can no longer show a warning. */
export type WarningReceiver = (message: string) => boolean;

const receivers = new AsyncLocalStorage<WarningReceiver>();

let show = (message: string): void => process.emitWarning(message);

/** Sets what shows the warnings that no receiver takes. */
export function showWarningsWith(shower: (message: string) => void): void {
  show = shower;
}

export function warn(message: string): void {
  if (!receivers.getStore()?.(message)) show(message);
}

/** Runs `work`, and gives `receiver` the warnings that it raises, at once or after an `await`. */
export function withWarningsTo<T>(receiver: WarningReceiver, work: () => T): T {
  return receivers.run(receiver, work);
}

/** The kinds of code that run as written, but probably not as meant. */
export interface WarningSettings {
  /** `divide` of two integers, which drops the fraction. */
  readonly integerDivision?: boolean;
  /** The methods `or` and `and` where a null would change the answer. */
  readonly nullLogic?: boolean;
  /** A string that becomes a constant, though it names a column or an aggregate. */
  readonly textAsConstant?: boolean;
  /** JavaScript's own operators, where they seem to have been meant for each row. */
  readonly operators?: boolean;
}

const enabled = { integerDivision: true, nullLogic: true, textAsConstant: true, operators: true };
const warned = new Set<string>();

/**
 * Turns the warnings about doubtful code on or off: all of them, or those of some kinds.
 * @example bh.setWarnings({ integerDivision: false })
 */
export function setWarnings(settings: boolean | WarningSettings): void;
export function setWarnings(settings: unknown, ...more: unknown[]): void {
  const kinds = Object.keys(enabled);
  const given = typeof settings === "boolean" ? kinds.map((kind) => [kind, settings]) : Object.entries(settings ?? {});
  if (given.length === 0 || more.length > 0 || given.some(([, value]) => typeof value !== "boolean"))
    throw new BroadheadError("type", `setWarnings takes true, false, or an object of those for ${kinds.join(", ")}.`);
  const [unknown] = given.find(([kind]) => !Object.hasOwn(enabled, String(kind))) ?? [];
  if (unknown !== undefined) {
    const name = String(unknown);
    throw new BroadheadError("type", `setWarnings has no option ${JSON.stringify(name)}. ${suggest(name, kinds)}`);
  }
  Object.assign(enabled, Object.fromEntries(given));
}

/** Warns once for each place in the user's code. Python has no such place here, and its own filters see to that. */
export function warnOfDoubt(kind: keyof WarningSettings, message: string, site: CallSite = new CallSite()): void {
  if (!enabled[kind]) return;
  const { frame } = site;
  if (frame === undefined) {
    warn(message);
  } else if (!warned.has(kind + frame)) {
    warned.add(kind + frame);
    warn(`${message} To turn this warning off, call bh.setWarnings({ ${kind}: false }).\n${frame}`);
  }
}
