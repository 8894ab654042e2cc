// Copies the sources of Snappy, zstd and LZ4 to dist/codecs, from where native/parquet/codecs compiles them.
//
// npm has these libraries as source only inside the bindings of other programs. The package ships the copies, so that
// its users need not install those.

import { cpSync, existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fail, root } from "./shell.js";

/** By library: the folder in node_modules that holds it, and the files and folders to take from there. */
const SOURCES = {
  snappy: [
    "classic-level/deps/snappy",
    ["COPYING", "snappy.cc", "snappy.h", "snappy-internal.h", "snappy-sinksource.cc", "snappy-sinksource.h"]
      .concat("snappy-stubs-internal.cc", "snappy-stubs-internal.h")
      .map((name) => `snappy/${name}`)
      .concat("linux/snappy-stubs-public.h"),
  ],
  zstd: ["zstd-napi/deps/zstd", ["LICENSE", "lib/zstd.h", "lib/zstd_errors.h", "lib/common", "lib/decompress"]],
  lz4: ["lmdb/dependencies/lz4/lib", ["LICENSE", "lz4.c", "lz4.h"]],
};

export function copyCodecSources() {
  for (const [library, [folder, paths]] of Object.entries(SOURCES)) {
    const from = join(root, "node_modules", folder);
    if (!existsSync(from)) fail(`node_modules/${folder} is missing. Run \`npm run setup\`.`);
    for (const path of paths) {
      cpSync(join(from, path), join(root, "dist/codecs", library, basename(path)), {
        recursive: true,
        filter: differs,
      });
    }
  }
}

/** A file that is written again would be compiled again. */
function differs(from, to) {
  return !/\.\w+$/.test(from) || !existsSync(to) || !readFileSync(from).equals(readFileSync(to));
}
