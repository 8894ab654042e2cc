// execute_request.

import { setImmediate } from "node:timers/promises";
import type { CellError, DisplayData } from "../src/kernel-api.js";
import { explanation } from "./assist.js";
import { CellRuntime, compileCell } from "./cells/run.js";
import { describeError, placeIn, positionAt, quote } from "./cells/stack.js";
import { bundleOf, previewOf } from "./display.js";
import { addToHistory, latestCount } from "./history.js";
import { interruptible } from "./interrupt.js";
import type { Problem } from "./language/transpile.js";
import { asCell, HELP, readMagics } from "./magics.js";
import { Origin } from "./origin.js";
import { startVega } from "./picture/client.js";
import { runPython, startPython } from "./python.js";
import { runSql } from "./sql.js";
import { startTimer } from "./time.js";
import type { Json, Request } from "./wire/protocol.js";

const WARNINGS_SHOWN = 10;

/** Node reports an unhandled rejection only when the turn ends. */
const endOfTurn = (): Promise<void> => setImmediate();

let unnumbered = 0;

class UsageError extends Error {}

/** One run of a cell. */
class Execution {
  readonly origin: Origin;
  readonly count: number;
  readonly payload: Json[] = [];
  readonly #source: string;
  readonly #label: string;
  readonly #entry;
  #problems?: Promise<Problem[]>;

  constructor(request: Request) {
    this.origin = new Origin(request);
    this.#source = request.content.code as string;
    const stored = !this.origin.silent && request.content.store_history !== false;
    this.#entry = stored ? addToHistory(this.#source) : undefined;
    this.count = latestCount();
    this.#label = stored ? `Cell [${this.count}]` : `Cell [-${++unnumbered}]`;
  }

  #showResult({ data, metadata }: DisplayData): void {
    if (this.#entry) this.#entry.output = String(data["text/plain"] ?? "");
    this.origin.output("execute_result", { execution_count: this.count, data, metadata });
  }

  async #finishWith(value: unknown): Promise<void> {
    await this.origin.finish();
    if (value === undefined || this.origin.silent) return;
    const preview = previewOf(value);
    const data = bundleOf(preview ? await preview({ signal: this.origin.signal }) : value);
    if (data) this.#showResult({ data, metadata: {} });
  }

  async #sql(text: string, name: string | undefined, started: () => void): Promise<void> {
    if (!text.trim()) throw new UsageError("%%sql needs a query, on the lines below it.");
    await interruptible(this.origin, async () => {
      await startPython();
      started();
      await this.#finishWith(await runSql(this.origin, text, name));
    });
  }

  async #typeScript(code: string, started: () => void): Promise<void> {
    const runtime = new CellRuntime();
    try {
      await interruptible(this.origin, async () => {
        const [, before, after] = HELP.exec(code) ?? [];
        const name = before ?? after;
        if (name) {
          const data = (await explanation(name, name.length, 0)) ?? { "text/plain": `Nothing is known of ${name}.` };
          this.payload.push({ source: "page", data, start: 0 });
          return;
        }
        if (/\.plot\s*\./.test(code)) startVega();
        const cell = await compileCell(this.#label, code);
        // The check runs beside the cell. If the checker itself fails, that is no fault of the cell.
        this.#problems = cell.record().catch(() => []);
        started();
        const [value] = (await cell.run(runtime)) ?? [];
        await this.#finishWith(value);
      });
    } finally {
      runtime.abandon();
    }
  }

  async #warn(): Promise<void> {
    const problems = (await interruptible(this.origin, () => this.#problems)) ?? [];
    const lines = problems.slice(0, WARNINGS_SHOWN).flatMap(({ message, offset }) => {
      const position = positionAt(this.#source, offset);
      const place = placeIn(this.#label, this.#source, position);
      return [`Type warning: ${message}`, `    at ${place}`, ...quote(this.#source, position)];
    });
    if (problems.length > WARNINGS_SHOWN)
      lines.push(`There are ${problems.length - WARNINGS_SHOWN} more type warnings.`);
    if (lines.length > 0) this.origin.write("stderr", `${lines.join("\n")}\n`);
  }

  /** Resolves to the cell's error, if it fails. The error has been shown. */
  async run(): Promise<CellError | undefined> {
    const { language, timed, code, fault, result: name } = readMagics(this.#source);
    let report: (() => string) | undefined;
    const started = (): void => {
      if (timed) report = startTimer();
    };
    try {
      if (fault) throw new UsageError(fault);
      if (language === "typescript") await this.#typeScript(code, started);
      else if (language === "sql") await this.#sql(code, name, started);
      else {
        const result = await runPython(this.origin, code, this.count, started, {
          result: (output) => this.#showResult(output),
          nextInput: (text, replace) => {
            this.payload.push({ source: "set_next_input", text: asCell(text), replace });
          },
        });
        if (result.status === "error") return result;
      }
      if (report) this.origin.write("stdout", report());
      if (!this.origin.silent) await this.#warn();
      return undefined;
    } catch (error) {
      const { ename, evalue, traceback } = describeError(error);
      await endOfTurn();
      this.origin.output("error", { ename, evalue, traceback });
      return { ename, evalue, traceback };
    }
  }
}

async function evaluate(origin: Origin, expression: unknown): Promise<Json> {
  try {
    const data = await interruptible(origin, async () => {
      const cell = await compileCell("Expression", String(expression));
      return bundleOf((await cell.run(new CellRuntime()))?.[0]);
    });
    return { status: "ok", data: data ?? {}, metadata: {} };
  } catch (error) {
    return { status: "error", ...describeError(error) };
  }
}

/** Resolves to the reply's content. */
export async function execute(request: Request): Promise<Json> {
  const execution = new Execution(request);
  const { origin, count, payload } = execution;
  origin.comeForward();
  origin.output("execute_input", { code: request.content.code, execution_count: count });
  const error = await execution.run();
  await endOfTurn();
  const answers: Json = {};
  for (const [name, expression] of Object.entries(error ? {} : (request.content.user_expressions ?? {}))) {
    answers[name] = await evaluate(origin, expression);
  }
  origin.stepBack();
  if (!error) return { status: "ok", execution_count: count, payload, user_expressions: answers };
  const { ename, evalue, traceback } = error;
  return { status: "error", execution_count: count, ename, evalue, traceback };
}
