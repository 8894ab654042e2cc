import { types } from "../../arrow/type.js";
import { apply } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { alike } from "../type-class.js";

const shader = "keys/hashes";

export const hashes: Declaration[] = [
  rowFunction({
    name: "hash32",
    doc: "MurmurHash3 x86_32 of the bytes, with seed 0.",
    args: ["strings"],
    signatures: alike(1, "string", "binary", "fixed_size_binary"),
    build: (args) => apply({ name: "op_hash32", shader }, args, types.uint32),
  }),
  rowFunction({
    name: "hash64",
    doc: "MurmurHash3's fmix64 of the value's bits xor 0x9e3779b97f4a7c15. All NaNs hash alike, as do both zeros.",
    args: ["values"],
    signatures: alike(1, "numeric", "bool", "temporal"),
    build: (args) => apply({ name: "op_hash64", shader }, args, types.uint64),
  }),
];
