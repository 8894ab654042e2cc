// An output that is drawn again whenever one of its controls moves.

import { stripVTControlCharacters, types } from "node:util";
import { loadedEngine, type MimeBundle, Plot, queryProgressShower } from "../../src/kernel-api.js";
import { describeError } from "../cells/stack.js";
import { bundleOf, previewOf, ShownOutput } from "../display.js";
import { interruptible } from "../interrupt.js";
import { currentOrigin, Origin } from "../origin.js";
import type { Request } from "../wire/protocol.js";
import { type Control, Widget } from "./controls.js";

/** A run gets this long before a newer value cancels it. Otherwise nothing would be drawn while a slider is dragged. */
const GRACE_MS = 150;

/** The options of `collect`. */
export interface QueryOptions {
  readonly signal: AbortSignal;
  readonly onProgress: (progress: { rows: number; total?: number }) => void;
}

type Controls = Record<string, Control<unknown>>;
type Values<Given extends Controls> = { [Name in keyof Given]: Given[Name]["value"] };
type Draw<Given extends Controls> = (values: Values<Given>, options: QueryOptions) => unknown;

const plain = (text: string): MimeBundle => ({ "text/plain": text });

function failure(error: unknown): MimeBundle {
  const text = describeError(error).traceback.join("\n");
  return { "application/vnd.jupyter.stderr": text, ...plain(stripVTControlCharacters(text)) };
}

/** Runs the queries that showing the value needs, so that they can be cancelled. Resolves to what to show. */
function computed(value: unknown, options: QueryOptions): Promise<unknown> | undefined {
  const engine = loadedEngine();
  const isLazy = value instanceof Plot || (engine !== undefined && value instanceof engine.Table);
  return isLazy ? value.collect(options) : previewOf(value)?.(options);
}

class Interaction<Given extends Controls> {
  readonly #output = new ShownOutput(plain(""), { raw: true });
  #running?: { origin: Origin; since: number };
  /** Set while a newer value waits for its run. */
  #timer?: NodeJS.Timeout;

  /** `request` is the cell's, under which all that `draw` prints belongs. */
  constructor(
    readonly request: Request,
    readonly controls: Given,
    readonly draw: Draw<Given>,
  ) {}

  /** The first run is part of its cell. So its error is the cell's, and its plot has a picture to be saved with. */
  async run(first: boolean): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#running?.origin.stop();
    const origin = new Origin(this.request);
    const running = { origin, since: performance.now() };
    this.#running = running;
    const show = (bundle: MimeBundle): void => {
      if (this.#running === running) origin.run(() => this.#output.update(bundle, { raw: true }));
    };
    const values = Object.fromEntries(Object.entries(this.controls).map(([name, { value }]) => [name, value]));
    const options = { signal: origin.signal, onProgress: queryProgressShower(() => (text) => show(plain(text))) };
    try {
      await interruptible(origin, async () => {
        const returned = this.draw(values as Values<Given>, options);
        // A stream's aggregate can be awaited too, but it would then run without the signal.
        const drawn = types.isPromise(returned) ? await returned : returned;
        const ready = computed(drawn, options);
        const value = ready ? await ready : drawn;
        show((value === undefined ? undefined : bundleOf(value, { picture: first })) ?? plain(""));
      });
    } catch (error) {
      if (first && this.#running === running) throw error;
      show(failure(error));
    } finally {
      if (this.#running === running) {
        this.#running = undefined;
        if (this.#timer) this.schedule();
      }
    }
  }

  /** Even with nothing running it waits for a timer, so that of the values that have queued up only the last is drawn. */
  schedule(): void {
    clearTimeout(this.#timer);
    const delay = this.#running ? this.#running.since + GRACE_MS - performance.now() : 0;
    this.#timer = setTimeout(() => this.run(false), Math.max(0, delay));
  }
}

/**
 * Shows the controls, and under them what `draw` returns for their values. It is called again when one changes, and a
 * newer value cancels a run that is still going. Its second argument can be passed to `collect`.
 */
export function interact<Given extends Controls>(controls: Given, draw: Draw<Given>): void {
  const named = Object.entries(controls ?? {});
  if (typeof draw !== "function" || named.length === 0 || named.some(([, control]) => !(control instanceof Widget))) {
    const example = "widgets.interact({ n: widgets.slider() }, ({ n }) => n * 2)";
    throw new TypeError(`widgets.interact takes an object of controls and a function of their values: ${example}`);
  }
  const cell = currentOrigin() as Origin;
  for (const [name, control] of named) {
    (control as Widget<unknown>).labelIfBare(name);
    new ShownOutput(control);
  }
  const interaction = new Interaction(cell.request, controls, draw);
  for (const [, control] of named) control.onChange(() => interaction.schedule());
  cell.finishAfter(interaction.run(true));
}
