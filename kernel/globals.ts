// What cells have without an import. The language service reads its types and JSDoc from this file.

import {
  loadEngine,
  setTableDisplayOptions,
  showProgressWith,
  showWarningsWith,
  type TableDisplayOptions,
} from "../src/kernel-api.js";
import { requireFromNotebook } from "./cells/imports.js";
import { type Comm, type CommExtras, type CommTarget, commTargets, openComm } from "./comms.js";
import { type DisplayOptions, type Output, ShownOutput, show } from "./display.js";
import { currentOrigin } from "./origin.js";
import { askAndWait } from "./prompt.js";
import { pythonVariables } from "./python.js";
import { dropdown, slider, text } from "./widgets/controls.js";
import { interact } from "./widgets/interact.js";

/** Shows a value under the cell, as its last expression would be shown. The result can update the output. */
export function display(value: unknown, options?: DisplayOptions): Output {
  return new ShownOutput(value, options);
}

/** Shows HTML as it stands. */
display.html = (html: string): Output => display({ "text/html": html, "text/plain": html }, { raw: true });

/** Shows Markdown. */
display.markdown = (text: string): Output => display({ "text/markdown": text, "text/plain": text }, { raw: true });

/** Replaces every output that was shown with this id. */
display.update = (id: string, value: unknown, options?: Omit<DisplayOptions, "id">): void =>
  show("update_display_data", value, id, options);

/** Clears the cell's output. With `wait`, that happens when the next output arrives, which avoids a flicker. */
display.clear = (options?: { wait?: boolean }): void =>
  currentOrigin()?.output("clear_output", { wait: options?.wait === true });

/** Sets how much of a table is shown from now on, in both languages. An option given as `undefined` returns to its default. */
display.options = (options: TableDisplayOptions): void => setTableDisplayOptions(options);

/** Controls, and outputs that follow them. */
export const widgets = { slider, dropdown, text, interact };

/** Asks the user for a line of text, and waits for it. An empty answer gives `fallback`. */
export function prompt(message = "", fallback = ""): string {
  return askAndWait(String(message), false) || fallback;
}

/** Asks without showing what is typed. */
prompt.password = (message = ""): string => askAndWait(String(message), true);

/** Python's variables. `await py.name` reads one and `py.name = value` sets one. Arrow data is not copied. */
export const py = pythonVariables;

/** Channels to code in the front end. */
export const comms = {
  /** Opens a comm to a target that the front end has registered. */
  open: (target: string, data: Record<string, unknown> = {}, extras?: CommExtras): Comm =>
    openComm(target, data, extras),
  /** Calls `handler` for each comm that the front end opens to `target`. */
  register(target: string, handler: CommTarget): void {
    commTargets.set(target, handler);
  },
};

export function installGlobals(): void {
  showProgressWith(() => {
    const line = display({ "text/plain": "" }, { raw: true });
    return (text) => line.update({ "text/plain": text }, { raw: true });
  });
  showWarningsWith((message) => process.stderr.write(`Warning: ${message}\n`));
  Object.assign(globalThis, { display, prompt, py, comms, widgets, require: requireFromNotebook });
  Object.defineProperties(globalThis, {
    bh: { get: loadEngine, configurable: true },
    col: { get: () => loadEngine().col, configurable: true },
  });
}
