// The package's entry point. api.ts lists what it exports.

export * from "./api.js";
export type { WindowOptions } from "./frame/window.js";
