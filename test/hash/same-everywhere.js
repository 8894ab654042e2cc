// Prints a digest of many results, on the device that the argument names.

import { createHash } from "node:crypto";
import * as bh from "broadhead";
import { pinDevice } from "#src/primitives/routing/router.js";
import { testDevice } from "../support/devices.js";
import { randomNumbers } from "../support/random.js";

const { col } = bh;
const random = randomNumbers(7);
// JavaScript rounds `**` differently on each processor, so the inputs come from exact or correctly rounded operations.
const x = Float64Array.from({ length: 140_000 }, () => ((random() - 0.5) / 3) * (1 << (random() * 30)));
const table = bh.table({
  x,
  few: Int32Array.from(x, () => random() * 50),
  many: x.map(() => Math.floor(random() * 1e5)),
});
const near = col("x").multiply(1e-12).add(1);
const outputs = { sum: col("x").sum(), mean: col("x").mean(), variance: col("x").variance(), product: near.product() };

const hash = createHash("sha256");
pinDevice(testDevice(process.argv[2]), () => {
  for (const source of [table, table.groupBy("few"), table.groupBy("many")]) {
    const result = source.agg(outputs);
    for (const name of Object.keys(outputs)) hash.update(Float64Array.from(result.column(name).toArray()));
  }
  hash.update(Int32Array.from(table.join(table, "many").column("few_right").toArray()));
});
console.log(hash.digest("hex"));
