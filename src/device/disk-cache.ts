// Compiled kernels on disk. A binary is named by the digest of its bytes, and each module's key is a link to the binary
// that holds it. Both appear by rename, so processes can share the folder, and a damaged binary is never loaded.

import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { threadId } from "node:worker_threads";
import { BroadheadError, messageOf } from "../errors.js";
import { digest } from "./digest.js";

/** The per-user folder of everything that can be made again. */
export function cacheFolder(): string {
  const base = process.platform === "darwin" ? "Library/Caches" : ".cache";
  return process.env.BROADHEAD_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), base), "broadhead");
}

/** Writes a small file of the cache folder, whole or not at all. Where it cannot, the next process does the work again. */
export function tryToKeep(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const draft = `${path}.${process.pid}.${threadId}`;
    writeFileSync(draft, text);
    renameSync(draft, path);
  } catch {
    // The compile cache warns of a folder that cannot be written.
  }
}

/** Throws if the folder is about full. A compiler's own words for that vary, and may have had nowhere to go. */
export function checkSpace(scratch: string): void {
  writeFileSync(join(scratch, "space"), Buffer.alloc(4 << 20, 1));
}

class UnfitFolder extends Error {}

export class DiskCache {
  readonly #sound = new Set<string>();

  constructor(readonly folder: string) {}

  /** Throws unless the folder is writable by this user and by no other: what lies there is run as code. */
  static shared(): DiskCache {
    const folder = join(cacheFolder(), "kernels");
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const { uid, mode } = statSync(folder);
    if (uid !== process.getuid?.() || mode & 0o022) throw new UnfitFolder(`other users can write to ${folder}`);
    accessSync(folder, constants.W_OK);
    return new DiskCache(folder);
  }

  /** A cache for this process alone, when the shared one cannot be used. */
  static temporary(): DiskCache {
    const folder = mkdtempSync(join(tmpdir(), "broadhead-kernels-"));
    process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
    return new DiskCache(folder);
  }

  /** The path of the key's binary, if it is there and whole. */
  find(key: string): string | undefined {
    try {
      const link = `${this.folder}/${key}`;
      // Most keys that are looked for are those of fused kernels, and are absent. An exception would cost far more.
      if (!existsSync(link)) return undefined;
      const name = readlinkSync(link);
      const path = `${this.folder}/${name}`;
      if (!this.#sound.has(name) && `${digest(readFileSync(path))}.bin` !== name) return undefined;
      this.#sound.add(name);
      return path;
    } catch {
      return undefined;
    }
  }

  /** Runs `work` with an empty folder from which files can be stored. */
  withScratch<T>(work: (folder: string) => T): T {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const scratch = mkdtempSync(join(this.folder, "scratch-"));
    try {
      return work(scratch);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }

  /** Moves a file of a scratch folder into the cache, under each of the keys. */
  store(file: string, keys: readonly string[]): void {
    const name = `${digest(readFileSync(file))}.bin`;
    chmodSync(file, 0o700);
    try {
      accessSync(file, constants.X_OK);
    } catch {
      throw new UnfitFolder(`the disk of ${this.folder} does not let code run`);
    }
    renameSync(file, join(this.folder, name));
    for (const key of keys) {
      symlinkSync(name, file);
      renameSync(file, join(this.folder, key));
    }
  }
}

const REMEDY = "Set BROADHEAD_CACHE to a private folder with free space.";

let shared: DiskCache | undefined;
let temporary: DiskCache | undefined;
/** Why the shared cache is passed over. */
let obstacle: string | undefined;

function diskFault(error: unknown): string {
  if (error instanceof UnfitFolder || (error as NodeJS.ErrnoException | null)?.syscall) return messageOf(error);
  throw error;
}

/** Runs `use` on the user's cache or, from when that fails, on a temporary one. */
export function onDisk<T>(use: (cache: DiskCache) => T): T {
  if (obstacle === undefined) {
    try {
      shared ??= DiskCache.shared();
      return use(shared);
    } catch (error) {
      obstacle = diskFault(error);
      process.emitWarning(
        `Broadhead cannot use its compile cache (${obstacle}), so it will compile kernels anew in each process. ${REMEDY}`,
      );
    }
  }
  try {
    temporary ??= DiskCache.temporary();
    return use(temporary);
  } catch (error) {
    const places = `${cacheFolder()} (${obstacle}) nor in ${tmpdir()} (${diskFault(error)})`;
    // Either may be mended before the next call.
    obstacle = shared = undefined;
    throw new BroadheadError("io", `Kernels can be compiled neither in ${places}. ${REMEDY}`);
  }
}
