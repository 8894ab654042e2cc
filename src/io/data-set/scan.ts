// A data set as a source. A file is opened when a query first needs it, unless its schema is wanted sooner.

import { basename } from "node:path";
import { type DataType, type Field, sameType, typeName } from "../../arrow/type.js";
import { lasting } from "../../device/buffer.js";
import { watchInterrupts } from "../../device/interrupt.js";
import { BroadheadError } from "../../errors.js";
import { type FileSource, fileSource } from "../file.js";
import { Held } from "../held.js";
import { parquetSource } from "../parquet/source.js";
import { isDecoded, type ScanBatch, type ScanRequest, type Source } from "../source.js";
import { Layout } from "./layout.js";
import { isText, type Members, misreadAsValues } from "./members.js";
import { type Opened, runsOf } from "./runs.js";
import { type FileSchema, typeHolding, unified } from "./unify.js";

type Member = FileSource & FileSchema;

/** Within a run of files, the next batch is loaded while the query works on one. */
const BATCHES_IN_A_RUN = 4;

const REMEDY = "Scan with unifySchemas: true, which looks at every file first.";

async function open(members: Members, number: number, asText?: readonly string[]): Promise<Member> {
  const file = members.open(number, asText);
  return { ...(await fileSource(file)), path: file.path, isText: isText(file.format) };
}

function fits(own: DataType, type: DataType): boolean {
  const common = typeHolding(type, own);
  return common !== undefined && sameType(common, type);
}

class DataSetScan {
  constructor(
    private readonly members: Members,
    private readonly layout: Layout,
    private readonly opened: Map<number, Member>,
  ) {}

  async *read(request: ScanRequest): AsyncGenerator<ScanBatch> {
    const { members, layout } = this;
    const { columns, partitions } = request;
    const wanted = partitions && new Set(partitions);
    const numbers = members.numbers.filter((number) => wanted?.has(number) ?? true);
    using report = members.report(numbers);
    const enoughRows = request.mayStopEarly ? 0 : BATCHES_IN_A_RUN * request.batchRows;
    for await (const run of runsOf(numbers, (number) => this.#open(number), enoughRows)) {
      const member = run.first;
      const places = this.#checkedPlaces(member, columns);
      const own = [...new Set(places)].filter((place) => place >= 0).sort((a, b) => a - b);
      /** The column's place in the file, if it has the data set's type there. */
      const placeOf = (column: number): number[] =>
        layout
          .placesIn(member.fields, [column])
          .filter((place) => place >= 0 && sameType(member.fields[place].type, layout.fields[column].type));
      const hints = request.hints.flatMap((hint) => placeOf(hint.column).map((column) => ({ ...hint, column })));
      const undecoded = request.undecoded?.flatMap(placeOf);
      const source = run.parquet ? parquetSource(run.parquet) : member;
      for await (const batch of source.read({ ...request, columns: own, hints, undecoded }, report.of(run.numbers))) {
        using held = new Held();
        const rows = { numbers: run.numbers, counts: batch.rowsByFile ?? [batch.length] };
        const data = columns.map((column, i) => {
          const stored = batch.columns[own.indexOf(places[i])];
          return stored && !isDecoded(stored) ? stored : layout.batchOf(rows, [column], [stored], true).columns[0];
        });
        yield held.add({ columns: data, length: batch.length });
      }
    }
  }

  async #open(number: number): Promise<Opened<Member>> {
    let member = this.opened.get(number) ?? (await open(this.members, number));
    const asText = member.isText ? misreadAsValues(this.layout.fields, member.fields) : [];
    if (asText.length > 0) member = await open(this.members, number, asText);
    this.opened.set(number, member);
    return { member, size: this.members.list.files[number].size, parquet: member.parquet?.() };
  }

  /** Where the file has these columns. It may have been unseen when the schema was settled, and so may contradict that. */
  #checkedPlaces({ path, fields }: Member, columns: readonly number[]): number[] {
    const { layout, members } = this;
    const refuse = ({ name }: Field, fault: string): never => {
      throw new BroadheadError("type", `Cannot read ${path}: its column ${JSON.stringify(name)} ${fault}. ${REMEDY}`);
    };
    const places = layout.placesIn(fields, columns);
    for (const [i, place] of places.entries()) {
      const [own, { type, nullable }] = [fields[place], layout.fields[columns[i]]];
      if (own && !fits(own.type, type))
        refuse(own, `is ${typeName(own.type)}, but in the first file ${typeName(type)}`);
      if (!nullable && layout.isStored(columns[i]) && !own) refuse(layout.fields[columns[i]], "is missing");
    }
    // Only a query of every column would lose anything by leaving out one that the first file lacks.
    if (members.options.columns || layout.fields.some((_, i) => layout.isStored(i) && !columns.includes(i)))
      return places;
    const extra = fields.find(({ name }) => !layout.fields.some((field) => field.name === name));
    return extra ? refuse(extra, "is not in the first file") : places;
  }
}

export async function dataSetSource(members: Members): Promise<Source> {
  const { numbers, list, name, options } = members;
  const seesAll = (options.unifySchemas ?? list.partitions.fields.length === 0) || numbers.length === 1;
  const opened = new Map<number, Member>();
  const checkInterrupts = watchInterrupts();
  for (const number of seesAll ? numbers : numbers.slice(0, 1)) {
    opened.set(number, await open(members, number));
    checkInterrupts();
  }
  const seen = [...opened.values()];
  // A file that has not been seen may have nulls anywhere.
  const stored = unified(seen).map((field) => (seesAll ? field : { ...field, nullable: true }));
  const layout = new Layout(list, stored, name, options.columns);
  const scan = new DataSetScan(members, layout, opened);

  const bytesIn = (some: readonly number[]): number => some.reduce((sum, number) => sum + list.files[number].size, 0);
  const rowsSeen = seen.reduce((sum, { rows }) => sum + (rows ?? Number.NaN), 0);
  const rows = Math.round((rowsSeen * bytesIn(numbers)) / bytesIn([...opened.keys()]));
  const typical = seen[seen.length >> 1];
  /** The column's place in the typical file, if it has the data set's type there. */
  const placeOf = (column: number): number | undefined => {
    const [place] = layout.placesIn(typical.fields, [column]);
    return place >= 0 && sameType(typical.fields[place].type, layout.fields[column].type) ? place : undefined;
  };
  return {
    name: `${basename(name)}${name.startsWith("/") ? ` (${numbers.length} files)` : ""}`,
    fields: layout.fields,
    metadata: seen[0].metadata,
    rows: Number.isFinite(rows) ? rows : undefined,
    sharesBuffers: seen.some(({ sharesBuffers }) => sharesBuffers),
    partitions: lasting(() => layout.partitions()),
    read: (request) => scan.read(request),
    sample(column) {
      const place = placeOf(column);
      return place === undefined ? undefined : typical.sample?.(place);
    },
  };
}
