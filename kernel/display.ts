// Values as Jupyter's outputs.

import { inspect, types } from "node:util";
import {
  loadEngine,
  type MimeBundle,
  Plot,
  PREVIEW,
  type Preview,
  type TableDisplayOptions,
  withTableDisplayOptions,
} from "../src/kernel-api.js";
import { currentOrigin } from "./origin.js";
import { pictureOf } from "./picture/client.js";

/** The method by which any object can give its own MIME bundle. Deno's kernel uses the same one. */
const DISPLAY = Symbol.for("Jupyter.display");

export interface DisplayOptions extends TableDisplayOptions {
  /** The value is a bundle already: data by MIME type. */
  readonly raw?: boolean;
  /** The name under which `display.update` finds the output. */
  readonly id?: string;
}

export interface Output {
  readonly id: string;
  /** Replaces what the output shows, from this cell or a later one. */
  update(value: unknown, options?: Omit<DisplayOptions, "id">): void;
}

function plainText(value: unknown): string {
  // A timer's fields, and what Node 20 keeps on a promise for AsyncLocalStorage, are noise to the user.
  const timer = typeof Object(value).hasRef === "function" && Object(value).constructor.name;
  if (timer === "Timeout" || timer === "Immediate") return `[${timer}]`;
  if (!types.isPromise(value)) return inspect(value, { depth: 4, breakLength: 100 });
  const text = inspect(value, { compact: true, breakLength: Number.POSITIVE_INFINITY });
  return text.replace(/, \[?Symbol\((\w*async_id_symbol|kResourceStore)\)\]?: [^, ]+/g, "");
}

function encoded(bundle: unknown): MimeBundle {
  if (typeof bundle !== "object" || bundle === null || types.isPromise(bundle)) {
    throw new TypeError('A raw output must be an object of data by MIME type, such as { "text/html": "<b>hi</b>" }.');
  }
  const base64 = (data: unknown): unknown => (data instanceof Uint8Array ? Buffer.from(data).toString("base64") : data);
  return Object.fromEntries(Object.entries(bundle).map(([type, data]) => [type, base64(data)]));
}

/** Undefined for a value that shows nothing. Without `picture`, a plot has no static picture. */
export function bundleOf(value: unknown, { picture = true } = {}): MimeBundle | undefined {
  if (value instanceof ShownOutput) return undefined;
  let object = Object(value);
  // A table or vector of the apache-arrow package, whichever copy of it the notebook uses.
  if (typeof object.getChildAt === "function" && Array.isArray(object.data)) {
    const engine = loadEngine();
    object = "schema" in object ? engine.table(object) : engine.array(object);
  }
  const own = !previewOf(value) && typeof object[DISPLAY] === "function" ? encoded(object[DISPLAY]()) : {};
  const svg = value instanceof Plot && picture && !previewOf(value) && pictureOf(value.spec);
  return { ...own, ...(svg && { "image/svg+xml": svg }), "text/plain": own["text/plain"] ?? plainText(value) };
}

/** Undefined unless the value must read first, as a stream must. */
export const previewOf = (value: unknown): Preview | undefined => Object(value)[PREVIEW];

export function show(
  type: "display_data" | "update_display_data",
  value: unknown,
  id: string,
  options: DisplayOptions = {},
): void {
  const origin = currentOrigin();
  const { raw, rows, columns, textLength, decimals } = options;
  const layout = Object.entries({ rows, columns, textLength, decimals }).filter(([, given]) => given !== undefined);
  withTableDisplayOptions(Object.fromEntries(layout), () => {
    const data = raw ? encoded(value) : bundleOf(value);
    if (data) origin?.output(type, { data, metadata: {}, transient: { display_id: id } });
    // What was shown holds the place among the cell's outputs until the rows have come.
    const preview = raw ? undefined : previewOf(value);
    origin?.finishAfter(preview?.({ signal: origin.signal }).then((read) => show("update_display_data", read, id)));
  });
}

export class ShownOutput implements Output {
  readonly id: string;

  constructor(value: unknown, options: DisplayOptions = {}) {
    this.id = options.id ?? crypto.randomUUID();
    show("display_data", value, this.id, options);
  }

  update(value: unknown, options?: DisplayOptions): void {
    show("update_display_data", value, this.id, options);
  }
}
