// A kernel's one argument is a struct. This file lays it out and fills it in.

import { BroadheadError } from "../errors.js";
import { DataBuffer } from "./buffer.js";
import type { Device, Memory } from "./device.js";

/** A buffer from some byte on. */
export interface Place {
  readonly buffer: DataBuffer;
  readonly offset: number;
}

/** A number for a scalar member; a buffer or nothing for a pointer; a list of buffers for a pointer to `Piece`. */
export type Argument =
  number | bigint | boolean | DataBuffer | Place | readonly (DataBuffer | Place)[] | Moving | undefined;

/** In a `BlockPass`, a pointer or 64-bit number that is greater for each later block and for each further CPU thread. */
export class Moving {
  constructor(
    readonly start: Argument,
    readonly perBlock: number,
    readonly perWorker: number,
  ) {}
}

/** Where a `Moving` argument lies in its struct. */
export interface Move {
  readonly word: number;
  readonly perBlock: number;
  readonly perWorker: number;
}

export function at(buffer: DataBuffer, offset: number): Place {
  return { buffer, offset };
}

export interface Member {
  readonly name: string;
  readonly kind: "word" | "long" | "reads" | "writes";
  /** Its position in the struct, in 32-bit words. */
  readonly word: number;
  /** What a pointer's address must be a multiple of. */
  readonly alignment: number;
}

/** Metal's `setBytes` and CUDA's kernel parameters both stop at 4 KB. */
export const MOST_WORDS = 1020;

const ALIGNMENTS: Readonly<Record<string, number>> = {
  uchar: 1,
  int8_t: 1,
  short: 2,
  ushort: 2,
  int: 4,
  uint: 4,
  float: 4,
  atomic_uint: 4,
};

export interface StructLayout {
  readonly members: readonly Member[];
  readonly words: number;
}

/** `aliases` resolves the module's type names. */
export function layOut(declarations: readonly string[], aliases: Readonly<Record<string, string>>): StructLayout {
  let word = 0;
  const members = declarations.map((declaration): Member => {
    const parts = /^(?:device (const )?([\w<>]+)\*|(uint|int)|ulong|long) (\w+)$/.exec(declaration);
    if (!parts) throw new Error(`"${declaration}" is not a device pointer or a 32- or 64-bit integer.`);
    const [, readOnly, target, narrow, name] = parts;
    const kind = narrow ? "word" : !target ? "long" : readOnly ? "reads" : "writes";
    if (!narrow) word += word % 2;
    const member = { name, kind, word, alignment: ALIGNMENTS[aliases[target] ?? target] ?? 8 } as const;
    word += narrow ? 1 : 2;
    return member;
  });
  if (word > MOST_WORDS) {
    throw new BroadheadError("capacity", "This function has too many arguments. Call it on some of them at a time.");
  }
  return { members, words: word + (word % 2) };
}

const long = new BigUint64Array(1);
const halves = new Uint32Array(long.buffer);

function putNumber(words: Uint32Array, word: number, value: number): void {
  words[word] = value;
  words[word + 1] = Math.floor(value / 2 ** 32);
}

function addressOf(device: Device, place: DataBuffer | Place, member: Omit<Member, "word">, uses: Memory[]): number {
  const buffer = place instanceof DataBuffer ? place : place.buffer;
  if (buffer.size === 0) return 0;
  const memory = member.kind === "writes" ? buffer.forWriting(device) : buffer.forReading(device, member.alignment);
  uses.push(memory);
  return memory.address + (place instanceof DataBuffer ? 0 : place.offset);
}

const BYTES = { name: "data", kind: "reads", alignment: 1 } as const;

function pieceTable(device: Device, places: readonly (DataBuffer | Place)[], uses: Memory[]): DataBuffer {
  const table = new Uint32Array(places.length * 4);
  places.forEach((place, i) => {
    putNumber(table, i * 4, addressOf(device, place, BYTES, uses));
    putNumber(table, i * 4 + 2, place instanceof DataBuffer ? place.size : place.buffer.size - place.offset);
  });
  return DataBuffer.of(table);
}

/** Writes one member, moving its buffers to the device if need be, and adds them to `uses`. */
export function put(
  device: Device,
  words: Uint32Array,
  member: Member,
  value: Argument,
  uses: Memory[],
  moves?: Move[],
): void {
  if (member.kind === "word") words[member.word] = Number(value ?? 0);
  else if (typeof value === "bigint") {
    long[0] = value;
    words[member.word] = halves[0];
    words[member.word + 1] = halves[1];
  } else if (typeof value !== "object") putNumber(words, member.word, Number(value ?? 0));
  else if (value instanceof Moving) {
    put(device, words, member, value.start, uses);
    moves?.push({ word: member.word, perBlock: value.perBlock, perWorker: value.perWorker });
  } else {
    const place = Array.isArray(value) ? pieceTable(device, value, uses) : (value as DataBuffer | Place);
    putNumber(words, member.word, addressOf(device, place, member, uses));
  }
}

/** Adds the value's buffers, if it has any, to `uses`. */
export function reach(device: Device, value: Argument, uses: Memory[]): void {
  if (typeof value !== "object" || value instanceof Moving) return;
  for (const place of Array.isArray(value) ? value : [value]) addressOf(device, place, BYTES, uses);
}
