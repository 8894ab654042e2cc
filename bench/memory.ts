// A notebook of 1,000 cells makes and drops 100 GB of columns, without dispose(). Its memory must stay flat.

import { execFileSync } from "node:child_process";
import { importHelper } from "./checkout.js";

const { startJupyter } = await importHelper("test/support/jupyter.js");

const CELLS = 1000;
const CELLS_PER_PART = 200;
/** 100 MB of float64. */
const ROWS = 12_500_000;
/** The most that the last part's peak may be of the first's. */
const MOST_GROWTH = 1.15;

/** The ways in which a notebook lets go of a column. Each makes one, and shows its first value, which is `n`. */
const KINDS: ((n: number) => string)[] = [
  (n) => `const column = zeros.add(${n}); column.at(0)`,
  (n) => `zeros.add(${n}).at(0)`,
  (n) => `const query = table.withColumns({ y: col("x").add(${n}) }); display(query); query.column("y").at(0)`,
  (n) => `const made = await Promise.resolve(zeros.add(${n})); const first = () => made.at(0); first()`,
  (n) => `bh.array(new Float64Array(${ROWS}).fill(${n})).at(0)`,
  (n) => `%%python\nhandle = ts.zeros + ${n}\nint(handle[0].as_py())`,
  (n) => `%%python\nresult = pa.array(ts.zeros + ${n})\nint(result[0].as_py())`,
  (n) => `(await (await py.full)(${n})).at(0)`,
];

/** Resident megabytes. Pages that two processes share count twice. */
function memoryOf(processes: readonly string[]): number {
  const lines = execFileSync("ps", ["-o", "rss=", "-p", processes.join()], { encoding: "utf8" });
  return lines
    .trim()
    .split(/\s+/)
    .reduce((sum, kibibytes) => sum + (Number(kibibytes) * 1024) / 1e6, 0);
}

/** The link in use, and the peak of each part. */
async function measure(bridge: string): Promise<[link: string, peaks: number[]]> {
  const jupyter = await startJupyter({ env: { BROADHEAD_BRIDGE: bridge } });
  try {
    const book = await jupyter.open();
    await book.ok(`const zeros = bh.array(new Float64Array(${ROWS})), table = bh.table({ x: zeros })`);
    await book.ok(`%%python\nimport os, broadhead as bh, numpy as np, pyarrow as pa`);
    await book.ok(`%%python\ndef full(n): return pa.array(np.full(${ROWS}, float(n)))`);
    const processes = [await book.value("process.pid"), await book.value("%%python\nos.getpid()")];
    const peaks = Array<number>(CELLS / CELLS_PER_PART).fill(0);
    for (let cell = 0; cell < CELLS; cell++) {
      const shown = await book.value(KINDS[cell % KINDS.length](cell));
      if (shown !== String(cell)) throw new Error(`Cell ${cell} gave ${shown}.`);
      const part = Math.floor(cell / CELLS_PER_PART);
      peaks[part] = Math.max(peaks[part], memoryOf(processes));
    }
    return [processes[0] === processes[1] ? "embedded" : "shared-memory", peaks];
  } finally {
    await jupyter.stop();
  }
}

console.log(`Peak resident MB in each ${CELLS_PER_PART} cells:`);
for (const bridge of process.env.BROADHEAD_BRIDGE ? [process.env.BROADHEAD_BRIDGE] : ["auto", "shared-memory"]) {
  const [link, peaks] = await measure(bridge);
  const growth = peaks[peaks.length - 1] / peaks[0];
  console.log(`${link}: ${peaks.map(Math.round).join(", ")}; the last is ${growth.toFixed(2)} times the first`);
  if (growth > MOST_GROWTH) process.exitCode = 1;
}
