import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const FOLDER = join(import.meta.dirname, "recorded");

/** What record.js has written, for each release. */
export const RECORDS = readdirSync(FOLDER).map((release) => {
  const folder = join(FOLDER, release);
  const text = (name) => readFileSync(join(folder, name), "utf8");
  return { release, folder, text, json: (name) => JSON.parse(text(name)) };
});

/** Each name of this kind, such as "commands", that any release has had. */
export const recordedNames = (kind) => [...new Set(RECORDS.flatMap(({ json }) => json("names.json")[kind]))];
