// The package's entry point. api.ts lists what it exports.

import { linkFiles } from "./python/files.js";

linkFiles(async () => (await import("./python/index.js")).python());

export * from "./api.js";
export { type SqlParameters, sql } from "./python/sql.js";
