// Writes a row program as shader code. A kernel file can use, after its `struct Args`:
//
//   Row row_at(a, i)                  row i: `keep`, `fault`, and each output's value `v0` and validity `k0`, ...
//   Tile tile_at(a, base, count)      the bitmap words of up to 32 rows, for...
//   Row row_in(a, tile, i, j)         ...row i, the jth of its tile. CPU loops vectorise in this form.
//   Row row_of_lane(a, base, n, lane)  row base + 32 n + lane, where 32 divides base. Unrolled over n, its addresses
//                                     differ by constants, which more than halves a GPU's instructions.
//   uint valid_in(tile)               the first output's validity, where it is an AND of the inputs'
//   report_fault(a, row, i)           which every kernel owes each row that it evaluates, or...
//   report_faults(a, base, count)     ...on the CPU, each tile in which some `fault` was set
//   has_no_nulls(a), dense(tile)      on the CPU, whether the inputs have no nulls, and then the tile with constant
//                                     validity, which spares a loop its masks. `is_dense` also wants a short program
//   prefetch_lookups(a, base)         on the CPU, asks for what 32 rows will look up by a column of indices
//   DETOURS                           whether a row function has a `Detour`. A loop may then clear `tile.detours`, and
//                                     owes the tile a second pass if some row is `detoured`
//   Value0, ..., OUTPUTS, EACH_OUTPUT(X)   the outputs' types and number, and X(0) X(1) ...

import { isInteger } from "../../arrow/type.js";
import type { DataBuffer } from "../../device/buffer.js";
import type { GeneratedSource } from "../../device/module.js";
import type { Applied } from "./row-expr.js";
import type { Step } from "./step.js";

interface Parts {
  readonly members: string[];
  /** The words of `Tile`, and the code that loads each. */
  readonly words: Map<string, string>;
  readonly lines: string[];
}

/** Code for a value of type `ctype` that arrives in 64-bit members. */
function fromWords(ctype: string, words: readonly string[]): string {
  if (words.length > 1) return `${ctype}{{${words.join(", ")}}}`;
  if (ctype === "f64") return `f64_from_bits(${words[0]})`;
  return ctype === "float" ? `as_type<float>(uint(${words[0]}))` : `${ctype}(${words[0]})`;
}

function read({ node, ctype, args, accessor }: Step, n: number, { members, words, lines }: Parts): void {
  if (!accessor) return;
  const p = `a.s${n}`;
  const allNull = node.type.id === "null";
  members.push(`device const uchar* s${n}_validity`, `uint s${n}_shift`, ...accessor.members(`s${n}`));
  if (node.kind === "column") {
    words.set(
      `k${n}`,
      allNull ? "0u" : `${p}_validity ? load_bits(${p}_validity + byte, bit + ${p}_shift, count) : ~0u`,
    );
    if (ctype === "bool") words.set(`v${n}`, `load_bits(${p} + byte, bit + ${p}_shift, count)`);
    lines.push(
      `const bool k${n} = bit_of(tile.k${n}, j);`,
      `${ctype} v${n} = ${ctype === "bool" ? `bit_of(tile.v${n}, j)` : accessor.value(p, "i", `k${n}`)};`,
    );
    return;
  }
  members.push(`ulong s${n}_length`);
  const row = `ulong(v${args[0]})`;
  const valid = allNull ? "false" : `in${n} && bit_of(load_validity(${p}_validity, ${row} + ${p}_shift, 1), 0)`;
  lines.push(
    `const bool in${n} = k${args[0]} & (${row} < ${p}_length);`,
    `const bool k${n} = ${valid};`,
    `${ctype} v${n} = in${n} ? ${ctype}(${accessor.value(p, row, `k${n}`)}) : zero<${ctype}>();`,
  );
}

function call({ op }: Applied, { ctype, args }: Step, n: number, steps: readonly Step[]): string[] {
  const seesNulls = op.nulls === "handle" || op.nulls === "absorb";
  const givesNulls = op.nulls === "handle" || op.nulls === "make";
  const passed = args.map((arg) => {
    const { kind } = steps[arg].node;
    return seesNulls && kind !== "parameter" && kind !== "table" ? `maybe(v${arg}, k${arg})` : `v${arg}`;
  });
  const lines = [`const bool given${n} = ${(!seesNulls && args.map((arg) => `k${arg}`).join(" & ")) || "true"};`];
  if (op.writes) {
    const sink = args[args.length - 1];
    lines.push(`${steps[sink].ctype} sink${n} = v${sink};`);
    passed[passed.length - 1] = `sink${n}`;
  }
  if (op.detours) passed.push("detour");
  if (op.faults) {
    lines.push(`uint fault${n} = 0;`);
    passed.push(`fault${n}`);
  }
  const returned = givesNulls ? `Maybe<${ctype}>` : ctype;
  let result = `${op.name}${op.templates?.length ? `<${op.templates.join(", ")}>` : ""}(${passed.join(", ")})`;
  if (op.writes) result = `(${result}, written(sink${n}))`;
  if (op.guarded) result = `given${n} && keep ? ${returned}(${result}) : zero<${returned}>()`;
  lines.push(
    `${returned} result${n} = ${result};`,
    `${ctype} v${n} = result${n}${givesNulls ? ".value" : ""};`,
    `const bool k${n} = given${n}${givesNulls ? ` & result${n}.valid` : ""};`,
  );
  if (op.faults) {
    lines.push(`fault = (fault == 0) & (fault${n} != 0) & given${n} & keep ? a.s${n}_faults + fault${n} : fault;`);
  }
  return lines;
}

function write(step: Step, n: number, steps: readonly Step[], parts: Parts): void {
  const { node, ctype } = step;
  const { members, words, lines } = parts;
  const always = `const bool k${n} = true;`;
  switch (node.kind) {
    case "column":
    case "lookup":
      read(step, n, parts);
      break;
    case "scalar": {
      const names = Array.from({ length: Number(/^Wide<(\d)>$/.exec(ctype)?.[1] ?? 1) }, (_, word) => `s${n}_${word}`);
      const value = fromWords(
        ctype,
        names.map((name) => `a.${name}`),
      );
      members.push(`uint s${n}_valid`, ...names.map((name) => `ulong ${name}`));
      words.set(`k${n}`, `a.s${n}_valid`);
      lines.push(`const bool k${n} = bit_of(tile.k${n}, j);`, `${ctype} v${n} = ${value};`);
      break;
    }
    case "parameter":
      members.push(`ulong s${n}`);
      lines.push(always, `${ctype} v${n} = ${fromWords(ctype, [`a.s${n}`])};`);
      break;
    case "table":
      members.push(`${ctype} s${n}`);
      lines.push(always, `${ctype} v${n} = a.s${n};`);
      break;
    case "position":
      lines.push(always, `const uint v${n} = uint(i);`);
      break;
    case "apply":
      if (node.op.faults) members.push(`uint s${n}_faults`);
      lines.push(...call(node, step, n, steps));
  }
}

/** Whether a CPU runs the steps as fast as memory delivers rows, with plain loads. */
const isLight = (steps: readonly Step[]): boolean =>
  steps.length <= 12 && steps.every(({ node }) => node.kind !== "apply" || !(node.op.nulls || node.op.heavy));

/** The step whose column holds the values of this one, if that is so. */
function indexColumn(steps: readonly Step[], n: number): number | undefined {
  const { node, args, accessor } = steps[n];
  if (node.kind === "column") return accessor?.isArray && isInteger(node.type) ? n : undefined;
  return node.kind === "apply" && node.op.passesIndex ? indexColumn(steps, args[0]) : undefined;
}

function prefetchesOfLookups(steps: readonly Step[]): string[] {
  return steps.flatMap(({ node, args, accessor }, n) => {
    const index = node.kind === "lookup" && accessor?.isIndexed ? indexColumn(steps, args[0]) : undefined;
    return index === undefined ? [] : [`prefetch_at(a.s${n}, a.s${n}_length, a.s${index} + base);`];
  });
}

/** A longer program gains too little to repay compiling its loop twice. */
const MOST_DENSE_STEPS = 16;

function conditionsOfNoNulls(steps: readonly Step[]): string[] {
  return steps.flatMap(({ node }, n) => {
    if (node.kind === "scalar") return [`a.s${n}_valid`];
    return node.kind === "column" ? [node.type.id === "null" ? "false" : `!a.s${n}_validity`] : [];
  });
}

/** What the source of a flattened program depends on. */
interface Program {
  readonly steps: readonly Step[];
  readonly conditions: readonly { readonly step: number; readonly after: number }[];
  readonly outputs: readonly number[];
  readonly faults?: DataBuffer;
}

export function rowSource({ steps, conditions, outputs, faults }: Program): GeneratedSource {
  const parts: Parts = { members: [], words: new Map([["detours", "1u"]]), lines: [] };
  steps.forEach((step, n) => {
    write(step, n, steps, parts);
    for (const condition of conditions) {
      if (condition.after === n + 1) parts.lines.push(`keep = keep & k${condition.step} & v${condition.step};`);
    }
  });
  if (faults) parts.members.push("device atomic_uint* faults", "ulong first_row");
  const shaders = steps.flatMap(({ node }) => (node.kind === "apply" ? [`rows/${node.op.shader}.metal`] : []));
  const validity = steps[outputs[0]]?.validWith?.map((n) => ` & tile.k${n}`).join("") ?? "";
  const prefetches = steps.flatMap(({ node, accessor }, n) =>
    node.kind === "column" && accessor?.isArray
      ? [`if (!light || a.s${n}_validity) prefetch_tile(a.s${n} + base);`]
      : [],
  );
  const validities = [...parts.words].filter(([name]) => name.startsWith("k"));
  const code = `
struct Tile { ${[...parts.words.keys()].map((name) => `uint ${name};`).join(" ")} };
struct Row { bool keep; uint fault; uint detoured; ${outputs.map((_, n) => `Value${n} v${n}; bool k${n};`).join(" ")} };

inline Tile tile_from(constant Args& a, ulong byte, uint bit, uint count) {
  return Tile{${[...parts.words.values()].join(",\n              ")}};
}

inline Tile tile_at(constant Args& a, Index base, uint count) {
#ifdef COLD
  const bool light = ${isLight(steps)} && ONLY_STREAMS && HARDWARE_KEEPS_UP;
  if (count == 32) { ${prefetches.join(" ")} }
#endif
  return tile_from(a, base / 8, uint(base % 8), count);
}

inline uint valid_in(Tile tile) { return ~0u${validity}; }

inline Row row_in(constant Args& a, Tile tile, ulong i, uint j) {
  bool keep = true;
  uint fault = 0;
  Detour detour = {tile.detours, 0};
  ${parts.lines.join("\n  ")}
  return Row{keep, fault, detour.needed${outputs.map((n) => `, v${n}, k${n}`).join("")}};
}

inline Row row_at(constant Args& a, Index i) { return row_in(a, tile_at(a, i, 1), i, 0); }

inline Row row_of_lane(constant Args& a, Index base, uint tile, uint lane) {
  return row_in(a, tile_from(a, ulong(base / 8) + tile * 4, lane, 1), ulong(base + lane) + tile * 32, 0);
}

inline void report_fault(constant Args& a, Row row, Index i) {
  ${faults ? "if (row.fault) fetch_min(a.faults + (row.fault - 1), uint(a.first_row + i));" : ""}
}

#ifdef COLD
inline bool has_no_nulls(constant Args& a) { return ${["true", ...conditionsOfNoNulls(steps)].join(" && ")}; }
inline bool is_dense(constant Args& a) { return ${steps.length <= MOST_DENSE_STEPS} && !DETOURS && has_no_nulls(a); }
inline Tile dense(Tile tile) { ${validities.map(([name]) => `tile.${name} = ~0u;`).join(" ")} return tile; }

inline void prefetch_lookups(constant Args& a, Index base) { ${prefetchesOfLookups(steps).join(" ")} }

COLD void report_faults(const Args a, Index base, uint count) {
  ${faults ? "for (Index i = base; i < base + count; i++) report_fault(a, row_at(a, i), i);" : ""}
}
#endif
`;
  const detours = steps.some(({ node }) => node.kind === "apply" && node.op.detours);
  const types = [
    ...outputs.map((step, n) => `typedef ${steps[step].ctype} Value${n};`),
    `enum : uint { OUTPUTS = ${outputs.length}, DETOURS = ${Number(detours)} };`,
    `#define EACH_OUTPUT(X)${outputs.map((_, n) => ` X(${n})`).join("")}`,
  ];
  return {
    includes: [...new Set(["rows/core/values.metal", ...shaders])],
    types: types.join("\n"),
    members: parts.members,
    code,
  };
}
