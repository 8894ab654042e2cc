// Checked access to Thrift structs. The parser returns whatever the bytes hold, so any field may have any type.

import { deserializeTCompactProtocol } from "hyparquet/src/thrift.js";
import { addonPart } from "../../../device/addon.js";
import { damaged } from "../faults.js";

const native = addonPart<{ isStruct(bytes: Uint8Array): boolean }>("parquet");

/** The parser's name for each field. Building a name for every access would take longer than the parsing does. */
const FIELD_NAMES = Array.from({ length: 32 }, (_, id) => `field_${id}`);

const isStruct = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Fields go by their numbers in parquet.thrift. One of the wrong type counts as absent, as it does in Thrift. */
export class Struct {
  private constructor(
    private readonly fields: Record<string, unknown>,
    /** How an error names the whole of what was parsed. */
    private readonly what: string,
  ) {}

  static parse(bytes: Uint8Array, what: string): Struct {
    // The parser allocates a list of whatever length is claimed, and a few such lists would exhaust JavaScript's heap.
    if (!native.isStruct(bytes)) throw damaged(`${what} is malformed`);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    try {
      return new Struct(deserializeTCompactProtocol({ view, offset: 0 }), what);
    } catch {
      throw damaged(`${what} is malformed`);
    }
  }

  /** For a required field that is absent: `struct.integer(1) ?? struct.malformed()`. */
  malformed(): never {
    throw damaged(`${this.what} is malformed`);
  }

  has(id: number): boolean {
    return this.#field(id) !== undefined;
  }

  /** The number of a union's one field. */
  get member(): number {
    return Number(Object.keys(this.fields)[0]?.slice("field_".length));
  }

  boolean(id: number): boolean | undefined {
    const value = this.#field(id);
    return typeof value === "boolean" ? value : undefined;
  }

  integer(id: number): number | undefined {
    const value = this.#field(id);
    return typeof value === "bigint" || Number.isInteger(value) ? Number(value) : undefined;
  }

  /** A required size, count or position. */
  count(id: number): number {
    const value = this.integer(id) ?? -1;
    return value >= 0 && Number.isSafeInteger(value) ? value : this.malformed();
  }

  bytes(id: number): Buffer | undefined {
    const value = this.#field(id);
    return value instanceof Uint8Array ? asBuffer(value) : undefined;
  }

  struct(id: number): Struct | undefined {
    const value = this.#field(id);
    return isStruct(value) ? new Struct(value, this.what) : undefined;
  }

  /** An absent list is empty. */
  list(id: number): unknown[] {
    const value = this.#field(id);
    return Array.isArray(value) ? value : [];
  }

  structs(id: number): Struct[] {
    return this.list(id).map((value) => (isStruct(value) ? new Struct(value, this.what) : this.malformed()));
  }

  byteStrings(id: number): Buffer[] {
    return this.list(id).map((value) => (value instanceof Uint8Array ? asBuffer(value) : this.malformed()));
  }

  #field(id: number): unknown {
    return this.fields[FIELD_NAMES[id]];
  }
}
