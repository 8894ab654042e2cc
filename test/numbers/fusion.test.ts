import assert from "node:assert/strict";
import * as bh from "broadhead";
import { eachCompiledTogether, outcomeOf } from "../support/compile-together.js";
import { costOf, randomNumbers, testFusedOnDevices, testOnDevices } from "../support/engine.js";

const { col } = bh;

/** For each kind of result: functions, with the kinds of their arguments and any options. */
const MAKERS = {
  integer: [
    ...["add", "subtract", "multiply", "modulo", "bit_wise_xor", "coalesce", "max_element_wise"].map((name) => [
      name,
      ["integer", "integer"],
    ]),
    ["multiply_checked", ["integer", "integer"]],
    ["abs", ["integer"]],
    ["if_else", ["bool", "integer", "integer"]],
    ["cast", ["float"], { targetType: "int64", safe: false }],
  ],
  float: [
    ...["add", "multiply", "divide", "coalesce", "remainder"].map((name) => [name, ["float", "float"]]),
    ...["sqrt", "sin", "exp", "floor", "negate"].map((name) => [name, ["float"]]),
    ["round", ["float"], { ndigits: 1 }],
    ["if_else", ["bool", "float", "float"]],
    ["cast", ["integer"], { targetType: "float64" }],
  ],
  bool: [
    ["less", ["float", "float"]],
    ["equal", ["integer", "integer"]],
    ["is_nan", ["float"]],
    ["is_null", ["integer"]],
    ...["and_kleene", "or_kleene", "xor"].map((name) => [name, ["bool", "bool"]]),
  ],
};

function randomTable(random, rows) {
  const values = (make) => Array.from({ length: rows }, () => (random() < 0.1 ? null : make()));
  const columns = (type, make) => [0, 1].map(() => bh.array(values(make), type));
  const kinds = {
    integer: columns("int64", () => Math.round((random() - 0.5) * 10 ** (2 + random() * 9))),
    float: columns("float64", () => (random() - 0.3) * 10 ** (random() < 0.03 ? 20 : 2)),
    bool: columns("bool", () => random() < 0.5),
  };
  return bh.table(
    Object.fromEntries(Object.entries(kinds).flatMap(([kind, pair]) => pair.map((each, i) => [kind + i, each]))),
  );
}

/** A tree, as a function that computes it from whatever `leaf` gives for a column's name. */
function randomTree(random, kind, depth) {
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  if (depth === 0) {
    const name = kind + pick([0, 1]);
    return (leaf) => leaf(name);
  }
  const [name, kinds, options] = pick(MAKERS[kind]);
  const args = kinds.map((each) => randomTree(random, each, random() < 0.25 ? 0 : depth - 1));
  return (leaf) =>
    bh.call(
      name,
      args.map((arg) => arg(leaf)),
      options,
    );
}

testOnDevices("random expression trees give the same values and errors fused and unfused", () => {
  const random = randomNumbers(7);
  const table = randomTable(random, 131);
  const trees = Array.from({ length: 18 }, (_, i) => randomTree(random, Object.keys(MAKERS)[i % 3], 3));
  const raised = new Set();
  eachCompiledTogether(trees, (tree) => {
    const fused = outcomeOf(() =>
      table
        .select({ result: tree(col) })
        .column(0)
        .toArray(),
    );
    const unfused = outcomeOf(() => tree((name) => table.column(name)).toArray());
    assert.deepEqual(fused, unfused, String(tree(col)));
    if (fused instanceof Error) {
      assert.equal(fused.kind, "invalid", fused.message);
      raised.add(tree);
    }
  });
  assert.ok(raised.size > 0 && raised.size < trees.length / 2, `${raised.size} trees raised`);
});

testFusedOnDevices("ten operations are one launch, with no column between them", (device) => {
  const rows = 20000;
  const table = bh.table({
    a: Float64Array.from({ length: rows }, (_, i) => i / 8),
    b: Int32Array.from({ length: rows }, (_, i) => i % 7),
  });
  const [a, b] = [col("a"), col("b")];
  const product = a.multiply(b.add(1)).subtract(3).abs().sqrt();
  const expression = b.greater(2).ifElse(product.floor(), a.negate()).cast("float32");
  table.select({ warm: a.add(b) }).column(0);

  const sizes = [];
  const { allocate } = device;
  device.allocate = (size, ...rest) => {
    sizes.push(size);
    return allocate.call(device, size, ...rest);
  };
  let result;
  try {
    const cost = costOf(() => {
      result = table.select({ expression }).column(0);
    });
    assert.equal(cost.launches, 1);
  } finally {
    device.allocate = allocate;
  }
  assert.equal(sizes.filter((size) => size >= rows / 8).length, 1, `allocated ${sizes}`);
  const expected = (i) => (i % 7 > 2 ? Math.floor(Math.sqrt(Math.abs((i / 8) * ((i % 7) + 1) - 3))) : -(i / 8));
  assert.deepEqual(
    result.toArray(),
    Array.from({ length: rows }, (_, i) => expected(i)),
  );
});

/** A checked call, the type of its column, a value that it takes, one that it does not, and its message. */
const CHECKED = [
  [(x) => x.addChecked(100), "int8", 1, 100, /add_checked: overflow: 100 \+ 100 does not fit int8/],
  [(x) => bh.call("divide", [12, x]), "int32", 4, 0, /divide: divide by zero/],
  [(x) => x.lnChecked(), "float64", 1, -2, /logarithm of negative number: -2/],
  [(x) => x.cast("uint8"), "int16", 7, 300, /Integer value 300 not in range: 0 to 255/],
  [(x) => x.cast("int32"), "string", "7", "seven", /Failed to parse string: 'seven' as a scalar of type int32/],
  [(x) => x.round(0), "decimal128(3, 1)", "1.0", "99.9", /99.9 would not fit decimal128\(3, 1\)/],
];

testOnDevices("a checked function names its first bad row, and sees no null and no dropped row", () => {
  const isBad = (row) => row === 70 || row === 90;
  const rows = Array.from({ length: 100 }, (_, row) => row);
  eachCompiledTogether(CHECKED, ([check, type, good, bad, message]) => {
    const x = bh.array(
      rows.map((row) => (isBad(row) ? bad : good)),
      type,
    );
    const table = bh.table({ x, fine: rows.map((row) => !isBad(row)) });
    const error = outcomeOf(() => check(x));
    assert.match(error.message, message);
    assert.match(error.message, /\(row 70\)$/);

    // if_else leaves the bad values in place, under nulls.
    const hidden = (column) => column("fine").orKleene(null).ifElse(column("x"), column("x"));
    assert.equal(check(hidden((name) => table.column(name))).nullCount, 2);
    assert.equal(table.select({ y: check(hidden(col)) }).column(0).nullCount, 2);

    const kept = table.filter(col("fine"));
    assert.equal(kept.select({ y: check(col("x")) }).column(0).length, 98);
    assert.deepEqual(
      kept
        .agg({ n: check(col("x")).count() })
        .column(0)
        .toArray(),
      [98n],
    );
    assert.equal(kept.filter(check(col("x")).isValid()).numRows, 98);
  });
});

testOnDevices("a rare slow path gives the same sum fused and unfused", () => {
  const angles = Float64Array.from({ length: 200 }, (_, i) => (i % 67 === 3 ? 1e22 : i + 0.5));
  const table = bh.table({ angles });
  const sines = table.column(0).sin();
  assert.equal(sines.at(70), -0.8522008497671888);
  assert.deepEqual(
    table
      .agg({ sum: col("angles").sin().sum() })
      .column(0)
      .toArray(),
    [sines.sum()],
  );
});
