// Cuts the output of a request that would swamp its page. A notice takes its place, and shows the latest lines.

import { randomUUID } from "node:crypto";
import type { StreamName } from "./outbox.js";
import { Allowance, type Outgoing, published, type Sink } from "./outgoing.js";

/** Any one of these uses up a request's allowance. The first two are within the Jupyter server's own rate limits. */
const MOST = { characters: 1_000_000, outputs: 2000, displayBytes: 64_000_000 };
/** So a cell that logs for hours at a pace that people can read is never cut. */
const REFILL_PER_SECOND = 0.01;
/** A pause this long ends a flood. */
const QUIET_MS = 1000;
const NOTICE_MS = 250;
const TAIL = { lines: 20, characters: 4000 };
/** The allowances of older requests are forgotten, which fills them. */
const REMEMBERED_REQUESTS = 256;

const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** What has been left out of one flood, and the output that says so. */
class Notice {
  latest = performance.now();
  readonly #id = randomUUID();
  #characters = 0;
  #displays = 0;
  #tail = "";
  #shown = false;
  #timer?: NodeJS.Timeout;

  constructor(
    readonly parent: string,
    readonly send: Sink,
  ) {}

  /** Counts some text that was left out, or without text a display. */
  add(text?: string): void {
    this.latest = performance.now();
    if (text === undefined) this.#displays++;
    else {
      this.#characters += text.length;
      this.#tail = (this.#tail + text.slice(-TAIL.characters)).slice(-TAIL.characters);
    }
    this.#timer ??= setTimeout(() => this.bringUpToDate(), NOTICE_MS).unref();
  }

  bringUpToDate(): void {
    if (!this.#timer) return;
    this.drop();
    const amounts = [
      ...(this.#characters > 0 ? [counted(this.#characters, "character")] : []),
      ...(this.#displays > 0 ? [counted(this.#displays, "display")] : []),
    ];
    const tail = this.#tail.trimEnd().split("\n").slice(-TAIL.lines).join("\n");
    const text = `Too much output: ${amounts.join(" and ")} left out.${tail && ` The latest lines:\n${tail}`}`;
    const content = { data: { "text/plain": text }, metadata: {}, transient: { display_id: this.#id } };
    if (this.#shown) this.send(published("update_display_data", this.parent, content, this.#id));
    else this.send(published("display_data", this.parent, content));
    this.#shown = true;
  }

  /** Sends nothing more until something else is left out. */
  drop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }
}

/** What one request has put on the page. */
class Page {
  /** They are separate, so that a flood of text does not hide the table or the chart that follows it. */
  readonly text = new Allowance(REFILL_PER_SECOND);
  readonly displays = new Allowance(REFILL_PER_SECOND);
  /** The stream of its latest output. The front end adds more text of that stream to the same output. */
  stream?: StreamName;
  /** The kinds of output that are being left out. */
  readonly cut = new Set<"text" | "displays">();
  notice?: Notice;
}

export class FloodGate {
  readonly #pages = new Map<string, Page>();

  constructor(readonly send: Sink) {}

  #pageOf(parent: string): Page {
    const page = this.#pages.get(parent) ?? new Page();
    this.#pages.set(parent, page);
    if (this.#pages.size > REMEMBERED_REQUESTS) this.#pages.delete(this.#pages.keys().next().value as string);
    if (page.notice && performance.now() - page.notice.latest > QUIET_MS) {
      page.notice.bringUpToDate();
      page.notice = undefined;
      page.cut.clear();
    }
    return page;
  }

  #leaveOut(page: Page, parent: string, text?: string): void {
    page.stream = undefined;
    page.cut.add(text === undefined ? "displays" : "text");
    page.notice ??= new Notice(parent, this.send);
    page.notice.add(text);
  }

  text(parent: string, name: StreamName, text: string): void {
    const page = this.#pageOf(parent);
    const opening = page.stream === name ? 0 : 1 / MOST.outputs;
    const room = page.cut.has("text") ? 0 : Math.max(0, Math.floor((page.text.left - opening) * MOST.characters));
    // The cut comes after a whole line, if one fits.
    const end = text.length <= room ? text.length : text.slice(0, room).lastIndexOf("\n") + 1 || room;
    if (end > 0) {
      page.stream = name;
      page.text.spend(opening + end / MOST.characters);
      this.send(published("stream", parent, { name, text: text.slice(0, end) }));
    }
    if (end < text.length) this.#leaveOut(page, parent, text.slice(end));
  }

  /** Of all messages, only a display is ever left out. */
  message(message: Outgoing): void {
    const { envelope, parent, content } = message;
    if (envelope.type === "display_data") {
      const page = this.#pageOf(parent);
      page.stream = undefined;
      if (page.cut.has("displays") || page.displays.left < 1 / MOST.outputs) {
        this.#leaveOut(page, parent);
        return;
      }
      page.displays.spend(Math.max(1 / MOST.outputs, content.length / MOST.displayBytes));
    } else if (envelope.type === "clear_output") {
      this.#pages.get(parent)?.notice?.drop();
      this.#pages.delete(parent);
      this.send(message);
      return;
    }
    // A result, an error and the end of the request come after the notice's last word. Updates have no place in the order.
    if (!envelope.replaces) this.#pages.get(parent)?.notice?.bringUpToDate();
    this.send(message);
  }
}
