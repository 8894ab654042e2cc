// The notebook's variables. Each is a property of the global object, so every cell's functions see its latest value,
// and V8 reads it as fast as any global.

/**
 * Node and libraries use these globals, or take them as a sign of a browser. A cell may still declare one, as in
 * `import { setTimeout } from "node:timers/promises"`: its variable then goes by another key.
 */
const RESERVED = new Set([...Object.getOwnPropertyNames(globalThis), "window", "self", "document", "define"]);
/** A zero-width non-joiner is a valid part of an identifier, and leaves names readable in messages. */
const MARK = "\u200c";

const declared = new Set<string>();
const globals = globalThis as Record<string, unknown>;

const keyOf = (name: string): string => (RESERVED.has(name) ? name + MARK : name);

/** What to append to each use of `name` in a cell that declares `own`. */
export function suffixFor(name: string, own: ReadonlySet<string>): string {
  return RESERVED.has(name) && (declared.has(name) || own.has(name)) ? MARK : "";
}

/** The variables that cells have declared, as Python's `ts` and completion read them. */
export const variables = {
  has: (name: string): boolean => declared.has(name) || (!RESERVED.has(name) && Object.hasOwn(globals, name)),
  get: (name: string): unknown => globals[declared.has(name) ? keyOf(name) : name],
  set(name: string, value: unknown): void {
    define(name, { value, writable: true });
    declared.add(name);
  },
  names: (): string[] => [...declared],
};

function define(name: string, descriptor: PropertyDescriptor): void {
  Object.defineProperty(globals, keyOf(name), { configurable: true, enumerable: true, ...descriptor });
}

/** The declarations of one run of a cell. */
export class Declarations {
  /** The names being assigned, with what they were before. */
  readonly #open = new Map<string, PropertyDescriptor | undefined>();

  /** Makes the names assignable. They keep their values, so `const rows = rows.head(5)` works. */
  open(names: readonly string[]): void {
    for (const name of names) {
      this.#open.set(name, Object.getOwnPropertyDescriptor(globals, keyOf(name)));
      define(name, { value: Object.hasOwn(globals, keyOf(name)) ? globals[keyOf(name)] : undefined, writable: true });
    }
  }

  /** Ends the declaration of the open names. */
  close(constant: boolean): void {
    for (const name of this.#open.keys()) {
      const value = globals[keyOf(name)];
      if (typeof value === "function" && value.name === name + MARK)
        Object.defineProperty(value, "name", { value: name });
      if (constant) define(name, { writable: false });
      declared.add(name);
    }
    this.#open.clear();
  }

  /** Declares an import, which follows its module's variable. */
  link(name: string, get: () => unknown): void {
    define(name, { get, set: undefined });
    declared.add(name);
  }

  /** Undoes a declaration that failed half-way. */
  abandon(): void {
    for (const [name, before] of this.#open) {
      if (before) define(name, before);
      else delete globals[keyOf(name)];
    }
    this.#open.clear();
  }
}

/** Forgets the values of names that a cell is about to declare afresh. */
export function clearVariables(names: readonly string[]): void {
  for (const name of names) if (declared.has(name)) define(name, { value: undefined, writable: true });
}
