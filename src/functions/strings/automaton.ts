// Turns an RE2 program into deterministic automata for shaders/rows/text/search.metal, by the subset construction.
//
// A table is: four start states, by what lies behind the start; the class of the text's edge; the number and place of
// the ranges; the first bytes; the classes of the first 256 characters; each range's first character and class; and each
// state's steps, one for each class. A state is the place of its steps, and 0 is dead. A step is twice the next state,
// plus one if a match lay just before the character. That delay lets `$` and `\b` see what follows.

/** What is used of re2js's compiled program. */
export interface Instruction {
  readonly op: number;
  readonly out: number;
  readonly arg: number;
  readonly runes: ArrayLike<number>;
  matchRune(point: number): boolean;
}

export interface Program {
  readonly inst: readonly Instruction[];
  readonly start: number;
}

const [ALT, ALT_MATCH, CAPTURE, EMPTY_WIDTH, , MATCH, NOP, RUNE, RUNE1, ANY, ANY_BUT_NEWLINE] = [
  1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11,
];
const [BEGIN_LINE, END_LINE, BEGIN_TEXT, END_TEXT, BOUNDARY, NO_BOUNDARY] = [1, 2, 4, 8, 16, 32];
const FOLD_CASE = 1;
const FIRST_BYTES = 7;
/** What lies on one side of a place, in the order of the start states. */
const [EDGE, NEWLINE, WORD, OTHER] = [0, 1, 2, 3];
/** What kernels read an invalid byte as. */
const INVALID = 0x110000;

/** Past these, building takes longer than matching on the host is likely to. */
const MOST_STEPS = 2 ** 19;
const MOST_WORK = 2 ** 24;

function sideOf(point: number): number {
  return point === 10 ? NEWLINE : point < 128 && /\w/.test(String.fromCharCode(point)) ? WORD : OTHER;
}

function conditionsBetween(before: number, after: number): number {
  const begins = before === EDGE ? BEGIN_TEXT | BEGIN_LINE : before === NEWLINE ? BEGIN_LINE : 0;
  const ends = after === EDGE ? END_TEXT | END_LINE : after === NEWLINE ? END_LINE : 0;
  return begins | ends | ((before === WORD) !== (after === WORD) ? BOUNDARY : NO_BOUNDARY);
}

const consumes = ({ op }: Instruction): boolean => op >= RUNE && op <= ANY_BUT_NEWLINE;

function takes(instruction: Instruction, point: number): boolean {
  const { op, runes } = instruction;
  if (point === INVALID) return false;
  return (
    op === ANY ||
    (op === ANY_BUT_NEWLINE ? point !== 10 : op === RUNE1 ? point === runes[0] : instruction.matchRune(point))
  );
}

/** Where it leads without reading, in order of preference. */
function freeMoves({ op, out, arg }: Instruction): number[] {
  return op === ALT || op === ALT_MATCH ? [out, arg] : op === CAPTURE || op === NOP || op === EMPTY_WIDTH ? [out] : [];
}

let casedPoints: number[] | undefined;

/** The characters at which an instruction's answer can change. */
function boundsOf(instruction: Instruction): number[] {
  const runes = Array.from(instruction.runes);
  if (runes.length !== 1) return runes.map((point, i) => point + (i % 2));
  if (instruction.op === RUNE1 || !(instruction.arg & FOLD_CASE)) return [runes[0], runes[0] + 1];
  casedPoints ??= Array.from({ length: 0x1f000 }, (_, point) => point).filter((point) =>
    /\p{Cased}/u.test(String.fromCodePoint(point)),
  );
  return [runes[0], ...casedPoints.filter((point) => instruction.matchRune(point))].flatMap((point) => [
    point,
    point + 1,
  ]);
}

/** Characters that the program cannot tell apart form a class. */
interface Classes {
  /** A character of each. */
  readonly samples: readonly number[];
  readonly ranges: readonly (readonly [first: number, kind: number])[];
}

function classesOf({ inst }: Program): Classes | undefined {
  const readers = [
    ...new Map(inst.filter(consumes).map((each) => [`${each.op} ${each.arg} ${each.runes}`, each])).values(),
  ];
  const bounds = [...new Set([0, 10, 11, 48, 58, 65, 91, 95, 96, 97, 123, INVALID, ...readers.flatMap(boundsOf)])];
  if (bounds.length * readers.length > MOST_WORK) return undefined;
  const numbers = new Map<string, number>();
  const samples: number[] = [];
  const ranges = bounds
    .sort((a, b) => a - b)
    .map((point) => {
      const signature = sideOf(point) + readers.map((reader) => Number(takes(reader, point))).join("");
      if (!numbers.has(signature)) numbers.set(signature, samples.push(point) - 1);
      return [point, numbers.get(signature) as number] as const;
    });
  return { samples, ranges };
}

/** Instructions that are under way. An empty list is dead. */
type Threads = readonly number[];

interface Direction {
  readonly start: Threads;
  /** Follows the free moves, given what lies behind and ahead. */
  close(threads: Threads, behind: number, ahead: number): [reached: Threads, matched: boolean];
  read(reached: Threads, point: number): Threads;
}

/** Stands last among the threads while a match may still start further on. */
const SEARCHING = -1;

/** The instructions that can read a match's first character, or match at once, without passing a test in `unless`. */
function openers({ inst, start }: Program, unless = 0): Instruction[] {
  const reached = new Set([start]);
  for (const pc of reached) {
    if (inst[pc].op === EMPTY_WIDTH && inst[pc].arg & unless) continue;
    for (const next of freeMoves(inst[pc])) reached.add(next);
  }
  return [...reached].map((pc) => inst[pc]).filter((each) => each.op === MATCH || consumes(each));
}

/** Whether every match starts where the text does, so that a search can give up early. */
const isAnchored = (program: Program): boolean => openers(program, BEGIN_TEXT).length === 0;

/** If every match starts with one of up to three ASCII characters, those and a mark, a byte each. Otherwise 0. */
function firstBytesOf(program: Program, { ranges }: Classes): number {
  const first = openers(program);
  if (isAnchored(program) || first.some(({ op }) => op === MATCH)) return 0;
  const bytes: number[] = [];
  for (const [i, [point]] of ranges.entries()) {
    if (!first.some((reader) => takes(reader, point))) continue;
    const end = ranges[i + 1][0];
    if (end > 128 || bytes.length + end - point > 3) return 0;
    for (let byte = point; byte < end; byte++) bytes.push(byte);
  }
  return (1 << 24) | (bytes[0] << 16) | (bytes[1 % bytes.length] << 8) | bytes[bytes.length - 1];
}

/** Threads are in order of preference, and a match drops those after it, which gives the leftmost-first match. */
function forwards({ inst, start }: Program): Direction {
  return {
    start: [isAnchored({ inst, start }) ? start : SEARCHING],
    close(threads, behind, ahead) {
      const conditions = conditionsBetween(behind, ahead);
      const reached = new Set<number>();
      for (
        const stack = threads.flatMap((pc) => (pc === SEARCHING ? [start, pc] : [pc])).reverse();
        stack.length > 0;
      ) {
        const pc = stack.pop() as number;
        if (reached.has(pc)) continue;
        const instruction = inst[pc];
        if (instruction?.op === MATCH) return [[...reached], true];
        reached.add(pc);
        if (instruction && (instruction.op !== EMPTY_WIDTH || !(instruction.arg & ~conditions)))
          stack.push(...freeMoves(instruction).reverse());
      }
      return [[...reached], false];
    },
    read: (reached, point) => [
      ...new Set(
        reached.flatMap((pc) =>
          pc === SEARCHING ? [pc] : consumes(inst[pc]) && takes(inst[pc], point) ? [inst[pc].out] : [],
        ),
      ),
    ],
  };
}

/** Threads are the instructions from which the text already read leads to a match. */
function backwards({ inst, start }: Program): Direction {
  const [free, reading] = [inst.map((): number[] => []), inst.map((): number[] => [])];
  inst.forEach((instruction, pc) => {
    if (consumes(instruction)) reading[instruction.out].push(pc);
    for (const next of freeMoves(instruction)) free[next].push(pc);
  });
  return {
    start: inst.flatMap(({ op }, pc) => (op === MATCH ? [pc] : [])),
    close(threads, behind, ahead) {
      const conditions = conditionsBetween(ahead, behind);
      const reached = new Set(threads);
      for (const pc of reached) {
        for (const before of free[pc])
          if (inst[before].op !== EMPTY_WIDTH || !(inst[before].arg & ~conditions)) reached.add(before);
      }
      return [[...reached], reached.has(start)];
    },
    read: (reached, point) =>
      reached.flatMap((pc) => reading[pc].filter((before) => takes(inst[before], point))).sort((a, b) => a - b),
  };
}

function tableOf(direction: Direction, { samples, ranges }: Classes, seesSides: boolean): Uint32Array | undefined {
  const small = Array.from({ length: 256 }, (_, point) => ranges.findLast(([first]) => first <= point)?.[1] ?? 0);
  const words = [0, 0, 0, 0, samples.length, ranges.length, 8 + 256, 0, ...small, ...ranges.flat()];
  const firstState = words.length;
  const states: [Threads, number][] = [];
  const places = new Map<string, number>();
  const stateOf = (threads: Threads, side: number): number => {
    if (threads.length === 0) return 0;
    const behind = seesSides ? side : OTHER;
    const key = `${behind} ${threads}`;
    if (!places.has(key)) places.set(key, firstState + (states.push([threads, behind]) - 1) * (samples.length + 1));
    return places.get(key) as number;
  };
  for (const side of [EDGE, NEWLINE, WORD, OTHER]) words[side] = stateOf(direction.start, side);
  let work = 0;
  for (const [threads, behind] of states) {
    const closed = [EDGE, NEWLINE, WORD, OTHER].map((ahead) => direction.close(threads, behind, ahead));
    for (const point of samples) {
      const [reached, matched] = closed[sideOf(point)];
      words.push(2 * stateOf(direction.read(reached, point), sideOf(point)) + Number(matched));
      work += reached.length + 16;
    }
    words.push(Number(closed[EDGE][1]));
    if (words.length > MOST_STEPS || work > MOST_WORK / 4) return undefined;
  }
  return Uint32Array.from(words);
}

/** Each is built when it is first asked for, and is undefined if it would be too large. */
export function automataOf(program: Program): Record<"forward" | "backward", () => Uint32Array | undefined> {
  let classes: [Classes | undefined] | undefined;
  const seesSides = program.inst.some(({ op }) => op === EMPTY_WIDTH);
  const build = (direction: (program: Program) => Direction) => () => {
    classes ??= [classesOf(program)];
    const words = classes[0] && tableOf(direction(program), classes[0], seesSides);
    if (words && classes[0]) words[FIRST_BYTES] = firstBytesOf(program, classes[0]);
    return words;
  };
  return { forward: build(forwards), backward: build(backwards) };
}
