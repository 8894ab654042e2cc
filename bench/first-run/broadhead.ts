// Runs one query once, in a process of its own. The arguments are the query's number and its table's file.

import { read, stats } from "broadhead";
import { answerOf } from "../queries/answers.js";
import type { Measured } from "./main.js";
import { QUERIES } from "./queries.js";

const [number, file] = process.argv.slice(2);
const table = await read(file, { progress: false });
const start = performance.now();
const result = await QUERIES[Number(number)].build(table).collect();
const ms = performance.now() - start;
const { compiles, launches } = stats();
console.log(JSON.stringify({ ms, compiles, launches, answer: answerOf(result) } satisfies Measured));
