// What Python can ask of the engine, on either link.

import { join } from "node:path";
import { inspect, types as kinds } from "node:util";
import * as engine from "../api.js";
import { batchField } from "../arrow/batches.js";
import type { Datum } from "../arrow/data.js";
import type { Field } from "../arrow/type.js";
import { packageRoot } from "../device/addon.js";
import { scoped } from "../device/buffer.js";
import { BroadheadError, suggest } from "../errors.js";
import { callForHandle, callValues } from "../frame/call.js";
import { columnData, columnField } from "../frame/column.js";
import { QUERY } from "../frame/frame.js";
import { AggregatedStream } from "../frame/stream.js";
import { tableData } from "../frame/table.js";
import { sharedArena } from "./arena.js";
import { asList, asText, type Message, malformed, PROTOCOL } from "./channel.js";
import { deliver, deliverField, partsOf } from "./crossing.js";
import { lend, residenceOf } from "./device-data.js";
import { optionsFor } from "./expressions.js";
import { nativePython } from "./interrupt.js";
import { callMember, membersOf, noSuchAttribute, readMember } from "./members.js";
import { Later, type Operation, type Peer } from "./peer.js";
import { pythonFunctions } from "./registry.js";
import { loadStream, saveStream } from "./saved-plans.js";
import { mapFile, reserve } from "./shared.js";
import { runTranslated } from "./translated/index.js";
import { type DataHandle, Decoder, DISPLAY, decode, encode, handOver, isDataHandle } from "./values.js";

type Wrapper = <T>(work: () => T) => T;

let wrapper: Wrapper = (work) => work();

/** From now on, what Python asks of columns and tables runs inside `wrap`: on a pinned device, for instance. */
export function wrapEngineCalls(wrap: Wrapper): void {
  wrapper = wrap;
}

/** An operation whose arguments are only lent to it. */
function onLoan(operation: (request: Message, decoder: Decoder, peer: Peer) => unknown): Operation {
  return (request, peer) => {
    const decoder = new Decoder(peer, true);
    let answer: unknown;
    try {
      answer = wrapper(() => operation(request, decoder, peer));
      return answer;
    } finally {
      const finish = (): void => decoder.finish();
      if (answer instanceof Later) answer.promise.then(finish, finish);
      else finish();
    }
  };
}

function whenReady(value: unknown, encodeValue: (value: unknown) => unknown): unknown {
  if (value instanceof AggregatedStream) return new Later(value.collect(), encodeValue);
  return kinds.isPromise(value) ? new Later(value, encodeValue) : encodeValue(value);
}

function heldData(reference: unknown, peer: Peer): DataHandle {
  const handle = peer.held(reference);
  if (!isDataHandle(handle)) throw malformed("it names no column or table");
  return handle;
}

function dataOf(handle: DataHandle): [Datum, Field?] {
  return handle instanceof engine.Column ? [columnData(handle), columnField(handle)] : [tableData(handle)];
}

function hello({ protocol }: Message, peer: Peer): Message {
  if (protocol !== PROTOCOL) {
    throw new BroadheadError(
      "unsupported",
      `The Python package speaks version ${protocol} of the link, and the engine in ${packageRoot} version ${PROTOCOL}. Install the same release of both.`,
    );
  }
  return {
    link: peer.link,
    pid: process.pid,
    node: process.execPath,
    package: packageRoot,
    capsules: join(packageRoot, "build/Release/capsules.node"),
    ...(peer.link === "embedded" ? { stopReleases: nativePython.stopReleases } : { memory: sharedArena().size }),
  };
}

/** With a `form` the result is handed over as Arrow data, as a scalar always is. Otherwise it stays, as a handle. */
function call(request: Message, decoder: Decoder, peer: Peer): unknown {
  const name = asText(request.name, "a function's name");
  let reply: unknown;
  scoped(() => {
    const args = asList(decoder.decode(request.args), "arguments");
    const options = optionsFor(name, decoder.decode(request.options));
    const result = request.form ? callValues(name, args, options)[0] : callForHandle(name, args, options);
    reply = isDataHandle(result) ? handOver(result, peer) : deliver(request, peer, result);
  });
  return reply;
}

function exportData(request: Message, _: Decoder, peer: Peer): Message {
  const handle = heldData(request.ref, peer);
  const isColumn = handle instanceof engine.Column;
  if (request.form === "schema") {
    return deliverField(request, peer, isColumn ? columnField(handle) : batchField(handle[QUERY]));
  }
  return scoped(() => deliver(request, peer, ...dataOf(handle)));
}

/** Reads or calls a member of one of the engine's objects, or of the engine itself. */
function verb({ target, name, args }: Message, decoder: Decoder, peer: Peer): unknown {
  const [object, member] = [target === undefined ? engine : decoder.decode(target), asText(name, "a member")];
  if (args === undefined) return encode(readMember(object, member), peer);
  return whenReady(callMember(object, member, asList(decoder.decode(args), "arguments")), (result) =>
    isDataHandle(result) && result !== object ? handOver(result, peer) : encode(result, peer),
  );
}

/** The same for the user's objects and functions, which may keep what they are given and what they return. */
function use({ target, name, args }: Message, peer: Peer): unknown {
  const object = decode(target, peer);
  const values = args === undefined ? undefined : asList(decode(args, peer), "arguments");
  const member = asText(name ?? "call", "a member");
  const result = values
    ? callMember(object, member, name ? values : [undefined, ...values])
    : readMember(object, member);
  return whenReady(result, (value) => encode(value, peer));
}

function display({ target }: Message, decoder: Decoder): unknown {
  const object = decoder.decode(target) as { [DISPLAY]?: () => unknown } | null;
  const text = (): string => (object instanceof engine.Expr ? String(object) : inspect(object));
  return whenReady(object?.[DISPLAY]?.(), (bundle) => {
    const shown = (bundle ?? {}) as Message;
    return { ...shown, "text/plain": shown["text/plain"] ?? text() };
  });
}

/** Reads a variable, or assigns it if the request has a value. */
function variable(request: Message, peer: Peer): unknown {
  const [namespace, name] = [peer.options.namespace(), asText(request.name, "a name")];
  if (!namespace) throw noSuchAttribute("`ts` has variables only in a %%python cell, or after bh.connect().");
  if ("value" in request) return namespace.set(name, decode(request.value, peer));
  if (!namespace.has(name)) {
    throw noSuchAttribute(`TypeScript has no variable ${JSON.stringify(name)}. ${suggest(name, namespace.names())}`);
  }
  return whenReady(namespace.get(name), (value) => encode(value, peer));
}

function savePlan({ ref }: Message, _: Decoder, peer: Peer): unknown {
  const [bytes, columns] = saveStream(peer.held(ref));
  return [encode(bytes, peer), columns.map((column) => handOver(column, peer))];
}

function loadPlan({ args }: Message, decoder: Decoder, peer: Peer): unknown {
  const [bytes, columns, fromPython] = asList(decoder.decode(args), "arguments");
  return new Later(loadStream(bytes, columns, fromPython as object), (stream) => encode(stream, peer));
}

function translated(request: Message, decoder: Decoder, peer: Peer): unknown {
  return new Later(
    runTranslated(request, (wire) => decoder.decode(wire)),
    (result) => (result instanceof engine.Table ? handOver(result, peer) : { refused: result }),
  );
}

export const OPERATIONS: Readonly<Record<string, Operation>> = {
  hello,
  abandon: ({ request }, peer) => peer.abandon(request),
  reserve,
  mapFile,
  functions: pythonFunctions,
  call: onLoan(call),
  export: onLoan(exportData),
  batches: onLoan(({ ref }, _, peer) => partsOf(...dataOf(heldData(ref, peer)))[1].length),
  residence: onLoan(({ ref }, _, peer) => residenceOf(dataOf(heldData(ref, peer))[0])),
  lend: onLoan(({ ref, onHost }, _, peer) => lend(peer, onHost === true, ...dataOf(heldData(ref, peer)))),
  verb: onLoan(verb),
  display: onLoan(display),
  savePlan: onLoan(savePlan),
  loadPlan: onLoan(loadPlan),
  translated: onLoan(translated),
  use,
  members: ({ ref }, peer) => [...membersOf(ref === undefined ? engine.col("") : peer.held(ref))],
  variable,
  variables: (_, peer) => [...(peer.options.namespace()?.names() ?? [])],
};
