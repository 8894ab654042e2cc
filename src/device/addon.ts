import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

/** The folder that holds package.json. */
export const packageRoot: string = fileURLToPath(new URL("../../../", import.meta.url));

const ADDON = `${packageRoot}build/Release/broadhead.node`;
if (!existsSync(ADDON)) {
  throw new Error("Broadhead's addon is not built. Run `npx broadhead build`, or in a clone `npm run setup`.");
}
const addon = createRequire(packageRoot)(ADDON);

/** One part of the addon. Its one user in TypeScript declares its shape. */
export function addonPart<Part>(name: string): Part {
  return addon[name];
}

/** A native object that only the addon can look into. */
export type Handle<Name extends string> = { readonly handleOf: Name };
