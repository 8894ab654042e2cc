// The engine's side of the link, fed by a hand-made peer.

import assert from "node:assert/strict";
import { once } from "node:events";
import { Socket } from "node:net";
import { stats } from "broadhead";
import { test } from "vitest";
import { collectGarbage } from "#src/device/pressure.js";
import { MessageReader } from "#src/python/channel.js";
import { admit } from "#src/python/guest.js";
import { nativeSocket } from "#src/python/socket.js";
import { randomNumbers } from "../support/engine.js";

const NO_VARIABLES = { has: () => false, get: () => undefined, names: () => [] };

function connect(t, owner) {
  const [engine, socket] = nativeSocket.pair().map((fd) => new Socket({ fd }));
  t.onTestFinished(() => socket.destroy());
  admit(engine, NO_VARIABLES, owner);
  const waiting = new Map();
  const reader = new MessageReader((reply) => waiting.get(reply.re)?.(reply));
  socket.on("data", (bytes) => reader.push(bytes));
  const ask = (request) =>
    new Promise((resolve) => {
      const id = waiting.size + 1;
      waiting.set(id, resolve);
      socket.write(`\n${JSON.stringify({ ...request, id })}\n`);
    });
  return { engine, socket, ask };
}

test("another user is sent nothing", async (t) => {
  const { socket } = connect(t, process.getuid() + 1);
  await once(socket, "close");
  assert.equal(socket.bytesRead, 0);
});

test("a shim of another release is told so", async (t) => {
  const { error } = await connect(t).ask({ op: "hello", protocol: 0 });
  assert.match(error.message, /Install the same release of both/);
});

test("the reader finds the same messages however the bytes are cut, and whatever lies between them", () => {
  const random = randomNumbers(1);
  const below = (limit) => Math.floor(random() * limit);
  for (let round = 0; round < 300; round++) {
    const sent = Array.from({ length: below(8) }, (_, id) => ({ id, text: "é😀\n".repeat(below(40)) }));
    const noise = () =>
      [Buffer.from('{"cut":"sho'), Buffer.from("[1]"), Buffer.from([255, 0, 123]), Buffer.of()][below(4)];
    const bytes = Buffer.concat(sent.flatMap((message) => [noise(), Buffer.from(`\n${JSON.stringify(message)}\n`)]));
    const read = [];
    const reader = new MessageReader((message) => read.push(message));
    for (let at = 0, size = 0; at < bytes.length; at += size) {
      size = 1 + below(60);
      reader.push(bytes.subarray(at, at + size));
    }
    assert.deepEqual(read, sent);
  }
});

const ODD = [
  null,
  true,
  -1,
  0,
  1,
  2,
  7,
  0.5,
  2 ** 31,
  2 ** 53,
  1e300,
  "",
  "l",
  "+l",
  "vu",
  "__proto__",
  [],
  [[]],
  {},
  { ref: 0 },
];

/** A copy with one part replaced or left out. */
function mutated(value, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (keys.length === 0 || random() < 0.08) return random() < 0.1 ? undefined : pick(ODD);
  const key = pick(keys);
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: mutated(value[key], random) });
}

test("every malformed request gets an answer, and leaves nothing behind", async (t) => {
  const live = stats().liveBytes;
  const { engine, socket, ask } = connect(t);
  const block = (await ask({ op: "reserve", sizes: [64, 64], copied: 0 })).value.ref;
  const schema = (format, children = []) => ({ format, name: "a", flags: 2, metadata: [["k", "v"]], children });
  const node = (buffers, children = []) => ({ length: 2, nullCount: 0, offset: 1, buffers, children });
  const numbers = { arrow: "column", schema: schema("l"), arrays: [node([null, [block, 0]])] };
  const rows = {
    arrow: "table",
    schema: schema("+s", [schema("l")]),
    arrays: [{ ...node([null], numbers.arrays), offset: 0 }],
  };
  const column = (await ask({ op: "verb", name: "array", args: [numbers] })).value.ref;
  const place = (await ask({ op: "export", ref: column, form: "array" })).value.arrays[0].buffers[1];
  const positive = {
    expr: [{ column: "a" }, { function: "greater", from: 0, parts: {}, args: [{ typed: 0, type: "int64" }] }],
  };
  const sound = [
    { op: "reserve", sizes: [8], onCard: [false], copied: 8 },
    { op: "verb", name: "table", args: [rows] },
    { op: "verb", name: "table", args: [{ columns: [numbers] }] },
    { op: "verb", target: rows, name: "filter", args: [positive] },
    { op: "verb", target: { ref: column }, name: "slice", args: [1] },
    {
      op: "call",
      name: "count",
      args: [{ ...numbers, arrays: [node([null, place])] }],
      options: { dict: [["mode", 2]] },
    },
    { op: "export", ref: column, form: "stream" },
    { op: "lend", ref: column },
    { op: "display", target: [{ int: "1" }, { float: "nan" }, { bytes: "AA==" }, { date: 0 }] },
  ];
  for (const request of sound) assert.equal((await ask(request)).error, undefined);
  const random = randomNumbers(2);
  let refused = 0;
  for (let round = 0; round < 3000; round++) {
    const { error } = await ask(mutated(sound[round % sound.length], random));
    if (error) refused++;
    assert.ok(!error || error.kind, `an error without a kind: ${error?.stack}`);
  }
  assert.ok(refused > 1000);
  socket.destroy();
  await once(engine, "close");
  collectGarbage();
  assert.equal(stats().liveBytes, live);
});

test("a peer can name no shared memory but its own", async (t) => {
  const [first, second] = [connect(t), connect(t)];
  const { ref, places } = (await first.ask({ op: "reserve", sizes: [64], copied: 0 })).value;
  const column = (place, length) => ({
    op: "verb",
    name: "array",
    args: [
      {
        arrow: "column",
        schema: { format: "l", name: "", flags: 2, children: [] },
        arrays: [{ length, nullCount: 0, offset: 0, buffers: [null, place], children: [] }],
      },
    ],
  });
  assert.equal((await first.ask(column([ref, 0], 8))).value.length, 8);
  assert.match((await first.ask(column([ref, 0], 9))).error.message, /run out of its buffer/);
  assert.match((await second.ask(column(places[0], 8))).error.message, /run out of its buffer/);
  assert.match((await second.ask(column([ref, 0], 8))).error.message, /does not hold/);
});
