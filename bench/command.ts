// What the benchmarks' command lines share.

import { availableParallelism, cpus } from "node:os";

/** When, how and on what a run was made. */
export interface Circumstances {
  readonly date: string;
  readonly command: string;
  readonly cpu: string;
  readonly cores: number;
}

/** Ends the program with a message. */
export function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

/** The command leaves out the options that only say where files lie. */
export function circumstances(): Circumstances {
  const words = process.argv
    .slice(2)
    .filter((word, i, all) => !/^--(out|publish|data)(=|$)/.test(word) && !/^--(out|publish|data)$/.test(all[i - 1]))
    .map((word) => (/[^\w,.=/-]/.test(word) ? `'${word}'` : word));
  return {
    date: new Date().toISOString().slice(0, 10),
    command: words.length > 0 ? `npm run bench -- ${words.join(" ")}` : "npm run bench",
    cpu: cpus()[0].model,
    cores: availableParallelism(),
  };
}
