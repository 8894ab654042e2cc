// Neighbouring Parquet files that are alike are read as one. A file on its own costs some milliseconds of launches, however
// few rows it has.

import { ParquetFile } from "../parquet/index.js";
import type { ParquetReading } from "../parquet/source.js";
import { startReport } from "../progress.js";

/** Each holds a few descriptors while it is read. */
const MOST_FILES = 64;

/** A file that has been opened. */
export interface Opened<Member> {
  readonly member: Member;
  readonly size: number;
  readonly parquet?: ParquetReading;
}

/** Some files of a data set, of which the first stands for all. */
export interface Run<Member> {
  readonly numbers: readonly number[];
  readonly first: Member;
  /** Of them all, if they are Parquet. Any other file is a run of its own. */
  readonly parquet?: ParquetReading;
  /** The rows of each, if there are several. */
  readonly rowsByFile?: readonly number[];
}

/** pyarrow reads one file at a time. */
const canJoin = ({ file, columns }: ParquetReading): boolean => columns.every((column) => file.canDecode(column));

function runOf<Member>(numbers: readonly number[], opened: readonly Opened<Member>[]): Run<Member> {
  const [{ member: first, parquet }] = opened;
  if (!parquet || opened.length === 1) return { numbers, first, parquet };
  const files = opened.map((each) => (each.parquet as ParquetReading).file);
  const size = opened.reduce((bytes, each) => bytes + each.size, 0);
  const reporter: ParquetReading["reporter"] = (progress) => startReport(files[0].path, size, { progress });
  const joined = { ...parquet, file: ParquetFile.joined(files), reporter };
  return { numbers, first, parquet: joined, rowsByFile: files.map(({ rows }) => rows) };
}

/** A run ends once it has `enoughRows`, and no file is opened before that shows it to be needed. */
export async function* runsOf<Member>(
  numbers: readonly number[],
  open: (number: number) => Promise<Opened<Member>>,
  enoughRows: number,
): AsyncGenerator<Run<Member>> {
  let [start, rows] = [0, 0];
  const waiting: Opened<Member>[] = [];
  const taken = (): Run<Member> => {
    const own = numbers.slice(start, start + waiting.length);
    [start, rows] = [start + own.length, 0];
    return runOf(own, waiting.splice(0));
  };
  for (const number of numbers) {
    const opened = await open(number);
    const file = opened.parquet && canJoin(opened.parquet) ? opened.parquet.file : undefined;
    const before = waiting[0]?.parquet?.file;
    if (before && !file?.isLike(before)) yield taken();
    waiting.push(opened);
    rows += file?.rows ?? 0;
    if (!file || rows >= enoughRows || waiting.length === MOST_FILES) yield taken();
  }
  if (waiting.length > 0) yield taken();
}
