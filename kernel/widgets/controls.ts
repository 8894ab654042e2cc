// The standard controls of Jupyter's widgets. The front end draws them with the extension that ipywidgets installs.

import { inspect, isDeepStrictEqual } from "node:util";
import { suggest } from "../../src/kernel-api.js";
import { type Comm, openComm } from "../comms.js";
import type { Json } from "../wire/protocol.js";

const PROTOCOL = { version: "2.1.0" };
const BASE = "@jupyter-widgets/base";
const CONTROLS = "@jupyter-widgets/controls";
const MODULE_VERSION = "2.0.0";

type ClassName = readonly [module: string, name: string];

export interface SliderOptions {
  readonly label?: string;
  /** Default: 0. */
  readonly min?: number;
  /** Default: 100. */
  readonly max?: number;
  /** Default: 1 if the other numbers are whole, and otherwise about a hundredth of the range. */
  readonly step?: number;
  /** Default: `min`. */
  readonly value?: number;
}

export interface DropdownOptions<Value> {
  readonly label?: string;
  /** Default: the first choice. */
  readonly value?: Value;
}

export interface TextOptions {
  readonly label?: string;
  readonly value?: string;
  /** Shown while it is empty. */
  readonly placeholder?: string;
}

/** A slider, dropdown or text box. It appears wherever it is displayed. */
export interface Control<Value> {
  /** Setting it moves the control, as the user can. */
  value: Value;
  /** Calls `listener` with each new value. Returns the function that stops this. */
  onChange(listener: (value: Value) => unknown): () => void;
  /** Removes it from the page. */
  close(): void;
}

/** How a control's value stands in the state of its model. */
interface Binding<Value> {
  readonly key: string;
  read(stored: unknown): Value;
  /** Throws if the control cannot have that value. */
  store(value: Value): unknown;
}

const update = (comm: Comm, state: Json, method = "update"): void => comm.send({ method, state, buffer_paths: [] });

/** Opens a model of the front end. A page that has been reloaded asks for `state` again, as it is by then. */
function openModel(model: ClassName, view: ClassName, state: Json, onUpdate?: (changes: Json) => void): Comm {
  Object.assign(state, {
    _model_module: model[0],
    _model_module_version: MODULE_VERSION,
    _model_name: `${model[1]}Model`,
    _view_module: view[0],
    _view_module_version: MODULE_VERSION,
    _view_name: `${view[1]}View`,
  });
  const comm = openComm("jupyter.widget", { state, buffer_paths: [] }, { metadata: PROTOCOL });
  comm.onMessage = ({ data }) => {
    if (data.method === "request_state") update(comm, state);
    if (data.method !== "update") return;
    // Other pages that show this notebook learn of the change from the echo.
    update(comm, data.state, "echo_update");
    onUpdate?.(data.state);
  };
  return comm;
}

export class Widget<Value> implements Control<Value> {
  readonly #name: string;
  readonly #state: Json;
  readonly #binding: Binding<Value>;
  readonly #comm: Comm;
  readonly #parts: readonly Comm[];
  readonly #listeners = new Set<(value: Value) => unknown>();

  constructor(name: string, styleName: string, state: Json, binding: Binding<Value>, value: Value) {
    const stored = binding.store(value);
    // By default a label is cut at about twelve characters, and takes its room from the control.
    const style = openModel([CONTROLS, styleName], [BASE, "Style"], { description_width: "initial" });
    const layout = openModel([BASE, "Layout"], [BASE, "Layout"], { width: "36em", max_width: "100%" });
    this.#parts = [style, layout];
    this.#name = name;
    this.#binding = binding;
    this.#state = { ...state, [binding.key]: stored, style: `IPY_MODEL_${style.id}`, layout: `IPY_MODEL_${layout.id}` };
    this.#comm = openModel([CONTROLS, name], [CONTROLS, name], this.#state, (changes) => this.#change(changes));
  }

  get value(): Value {
    return this.#binding.read(this.#state[this.#binding.key]);
  }

  set value(value: Value) {
    const state = { [this.#binding.key]: this.#binding.store(value) };
    update(this.#comm, state);
    this.#change(state);
  }

  onChange(listener: (value: Value) => unknown): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  close(): void {
    this.#listeners.clear();
    for (const comm of [this.#comm, ...this.#parts]) comm.close();
  }

  labelIfBare(description: string): void {
    if (this.#state.description) return;
    this.#state.description = description;
    update(this.#comm, { description });
  }

  #change(state: Json): void {
    const before = this.value;
    Object.assign(this.#state, state);
    if (!Object.is(before, this.value)) for (const listener of this.#listeners) listener(this.value);
  }

  [Symbol.for("Jupyter.display")](): Json {
    return {
      "application/vnd.jupyter.widget-view+json": { version_major: 2, version_minor: 0, model_id: this.#comm.id },
    };
  }

  [inspect.custom](): string {
    const label = this.#state.description;
    return `[${this.#name.replace(/^(Int|Float)/, "")}${label ? ` ${label}` : ""}: ${inspect(this.value)}]`;
  }
}

function checkOptions(control: string, options: object, known: readonly string[]): void {
  if (typeof options !== "object" || options === null) {
    throw new TypeError(`widgets.${control} takes an object of options: ${known.join(", ")}.`);
  }
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown) throw new TypeError(`widgets.${control} has no option "${unknown}". ${suggest(unknown, known)}`);
}

/** A slider for a number. */
export function slider(options: SliderOptions = {}): Control<number> {
  checkOptions("slider", options, ["min", "max", "step", "value", "label"]);
  // A column of 64-bit integers gives its minimum and maximum as bigints.
  const [min, max, value] = [options.min ?? 0, options.max ?? 100, options.value ?? options.min ?? 0].map(Number);
  if (!(min <= max && Number.isFinite(max - min))) {
    throw new RangeError(
      `A slider's min and max must be finite numbers in that order, not ${options.min} and ${options.max}.`,
    );
  }
  const whole = [min, max, value].every(Number.isInteger);
  const step = Number(options.step ?? (whole || min === max ? 1 : `1e${Math.round(Math.log10(max - min)) - 2}`));
  if (!(step > 0)) throw new RangeError(`A slider's step must be a number above 0, not ${options.step}.`);
  const store = (given: number): number => {
    if (!(given >= min && given <= max))
      throw new RangeError(`This slider runs from ${min} to ${max}, so it cannot be ${given}.`);
    return Number(given);
  };
  const integer = whole && Number.isInteger(step);
  const state = { min, max, step, description: String(options.label ?? ""), readout_format: integer ? "d" : ".6~r" };
  return new Widget(
    integer ? "IntSlider" : "FloatSlider",
    "SliderStyle",
    state,
    { key: "value", read: Number, store },
    value,
  );
}

/** A list to choose one value from. The choices may be any values, or a Column of them. */
export function dropdown<Value>(
  choices: readonly Value[] | { toArray(): Value[] },
  options: DropdownOptions<Value> = {},
): Control<Value> {
  checkOptions("dropdown", options, ["value", "label"]);
  const isColumn = typeof Object(choices).toArray === "function" && typeof Object(choices).length === "number";
  const given = isColumn ? (choices as { toArray(): Value[] }).toArray() : choices;
  if (!Array.isArray(given) || given.length === 0) {
    throw new TypeError('widgets.dropdown takes an array or a Column of at least one choice, such as ["SFO", "JFK"].');
  }
  const values: Value[] = [...given];
  const labels = values.map((value) => (typeof value === "object" ? inspect(value) : String(value)));
  const store = (value: Value): number => {
    const index = values.findIndex((choice) => choice === value || isDeepStrictEqual(choice, value));
    if (index < 0)
      throw new RangeError(`${inspect(value)} is not among this dropdown's choices. ${suggest(String(value), labels)}`);
    return index;
  };
  const binding = { key: "index", read: (index: unknown) => values[index as number], store };
  const state = { _options_labels: labels, description: String(options.label ?? "") };
  return new Widget(
    "Dropdown",
    "DescriptionStyle",
    state,
    binding,
    options.value === undefined ? values[0] : options.value,
  );
}

/** A box for one line of text. Its value changes with each key. */
export function text(options: TextOptions = {}): Control<string> {
  checkOptions("text", options, ["value", "placeholder", "label"]);
  const state = { description: String(options.label ?? ""), placeholder: String(options.placeholder ?? "") };
  return new Widget("Text", "TextStyle", state, { key: "value", read: String, store: String }, options.value ?? "");
}
