// Types from their names: the inverse of `typeName`, with pyarrow's spellings too.

import { BroadheadError, suggest } from "../errors.js";
import { checkNesting, typeFault } from "./check-type.js";
import {
  type DataType,
  DECIMAL_IDS,
  type DecimalId,
  type Field,
  field,
  LIST_IDS,
  type ListId,
  MAX_DEPTH,
  mapOf,
  type TimeUnit,
  types,
} from "./type.js";

const ALIASES = new Map<string, DataType>([
  ...Object.entries(types),
  ...Object.entries({
    boolean: types.bool,
    halffloat: types.float16,
    float: types.float32,
    double: types.float64,
    str: types.string,
    utf8: types.string,
    large_str: types.large_string,
    large_utf8: types.large_string,
    utf8_view: types.string_view,
    i1: types.int8,
    i2: types.int16,
    i4: types.int32,
    i8: types.int64,
    u1: types.uint8,
    u2: types.uint16,
    u4: types.uint32,
    u8: types.uint64,
    f2: types.float16,
    f4: types.float32,
    f8: types.float64,
  }),
]);

/** The extension types whose name alone gives their storage. */
const EXTENSIONS = new Map<string, DataType>([
  ["arrow.uuid", { id: "fixed_size_binary", width: 16 }],
  ["arrow.json", types.string],
  ["arrow.bool8", types.int8],
]);

class Parser {
  #at = 0;
  #depth = 0;

  constructor(readonly text: string) {}

  whole(): DataType {
    const type = this.#type();
    this.#need(/$/, "the end");
    return type;
  }

  #fail(reason: string): never {
    const shown = this.text.length > 200 ? `${this.text.slice(0, 200)}...` : this.text;
    throw new BroadheadError("invalid", `Cannot read the type ${JSON.stringify(shown)}: ${reason}`);
  }

  /** Consumes a match after any spaces, and gives its first group or else all of it. */
  #take(pattern: RegExp | string): string | undefined {
    const source = typeof pattern === "string" ? pattern.replace(/[[\]()]/g, "\\$&") : pattern.source;
    const match = new RegExp(`^\\s*(?:${source})`).exec(this.text.slice(this.#at));
    if (match) this.#at += match[0].length;
    return match ? (match[1] ?? match[0].trim()) : undefined;
  }

  #need(pattern: RegExp | string, what = `"${pattern}"`): string {
    return this.#take(pattern) ?? this.#fail(`expected ${what} at character ${this.#at + 1}.`);
  }

  #within<T>(brackets: string, read: () => T): T {
    this.#need(brackets[0]);
    const inside = read();
    this.#need(brackets[1]);
    return inside;
  }

  #number = (): number => Number(this.#need(/-?\d+/, "a number"));

  #unit = (): TimeUnit => this.#need(/[mun]?s\b/, "s, ms, us or ns") as TimeUnit;

  /** A field whose name may be left out if it has a usual one. */
  #field(usualName?: string): Field {
    const name = usualName
      ? (this.#take(/([^:<>[\](),]*):/) ?? usualName)
      : this.#need(/(.*?):\s*(?=[a-z])/, "name: type");
    return field(name, this.#type(), this.#take("not null") === undefined);
  }

  #several<T>(read: (index: number) => T): T[] {
    return this.#within("<>", () => {
      const items: T[] = [];
      if (this.#take(/(?=>)/) !== undefined) return items;
      do items.push(read(items.length));
      while (this.#take(","));
      return items;
    });
  }

  #type(): DataType {
    if (++this.#depth > MAX_DEPTH) this.#fail(`it nests more than ${MAX_DEPTH} deep.`);
    const name = this.#need(/\w+/, "a type").toLowerCase();
    const type = ALIASES.get(name) ?? this.#withParameters(name);
    if (type.id === "date32" || type.id === "date64") this.#take(type.id === "date32" ? "[day]" : "[ms]");
    const fault = typeFault(type);
    if (fault) this.#fail(`${fault}.`);
    this.#depth--;
    return type;
  }

  #decimal(id?: DecimalId): DataType {
    return this.#within("()", () => {
      const precision = this.#number();
      const scale = this.#take(",") ? this.#number() : 0;
      return { id: id ?? (precision > 38 ? "decimal256" : "decimal128"), precision, scale };
    });
  }

  #union(id: "sparse_union" | "dense_union"): DataType {
    const members = this.#several((i) => ({ member: this.#field(), code: this.#take("=") ? this.#number() : i }));
    return { id, fields: members.map(({ member }) => member), codes: members.map(({ code }) => code) };
  }

  #withParameters(name: string): DataType {
    const labelled = (label: RegExp): DataType => {
      this.#take(label);
      return this.#type();
    };
    const timed = (id: "time32" | "time64" | "duration") => (): DataType => ({
      id,
      unit: this.#within("[]", this.#unit),
    });
    const list = (id: ListId) => (): DataType => ({ id, item: this.#within("<>", () => this.#field("item")) });
    const readers = new Map<string, () => DataType>([
      ...DECIMAL_IDS.map((id) => [id, () => this.#decimal(id)] as const),
      ...LIST_IDS.map((id) => [id, list(id)] as const),
      ...Object.entries<() => DataType>({
        decimal: () => this.#decimal(),
        time32: timed("time32"),
        time64: timed("time64"),
        duration: timed("duration"),
        timestamp: () =>
          this.#within("[]", () => {
            const unit = this.#unit();
            const timezone = this.#take(/,\s*(?:tz=)?([^\]]+)/)?.trim();
            return timezone ? { id: "timestamp", unit, timezone } : { id: "timestamp", unit };
          }),
        fixed_size_binary: () => ({ id: "fixed_size_binary", width: this.#within("[]", this.#number) }),
        fixed_size_list: () => {
          const item = this.#within("<>", () => this.#field("item"));
          return { id: "fixed_size_list", item, size: this.#within("[]", this.#number) };
        },
        struct: () => ({ id: "struct", fields: this.#several(() => this.#field()) }),
        sparse_union: () => this.#union("sparse_union"),
        dense_union: () => this.#union("dense_union"),
        map: () =>
          this.#within("<>", () => {
            const key = this.#type();
            this.#need(",");
            return mapOf(key, this.#type(), this.#take(/,\s*keys_sorted/) !== undefined);
          }),
        dictionary: () =>
          this.#within("<>", () => {
            const value = labelled(/values=/);
            const index = this.#take(/,(?!\s*ordered)/) ? labelled(/indices=/) : types.int32;
            return { id: "dictionary", index, value, ordered: this.#take(/,\s*ordered=([01])/) === "1" };
          }),
        run_end_encoded: () =>
          this.#within("<>", () => {
            const runEnds = field("run_ends", labelled(/run_ends:/), false);
            this.#need(",");
            return { id: "run_end_encoded", runEnds, values: field("values", labelled(/values:/)) };
          }),
        extension: () =>
          this.#within("<>", () => {
            const name = this.#need(/[^,>]+/, "a name");
            const storage = this.#take(",") ? this.#type() : EXTENSIONS.get(name);
            if (!storage) this.#fail(`give the storage type too, as in extension<${name}, binary>.`);
            return { id: "extension", name, storage };
          }),
      }),
    ]);
    const read = readers.get(name);
    return read ? read() : this.#fail(`"${name}" is no type. ${suggest(name, [...ALIASES.keys(), ...readers.keys()])}`);
  }
}

export function parseType(text: string): DataType {
  return ALIASES.get(text) ?? new Parser(text).whole();
}

/** A type as a user gives it: itself, or its name. */
export function givenType(type: DataType | string): DataType {
  return typeof type === "string" ? parseType(type) : checkNesting(type);
}
