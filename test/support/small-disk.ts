// A real disk that fills up: a tmpfs that only one child process sees.

import { spawnSync } from "node:child_process";
import { tmpdir } from "node:os";

/** The start of a command that runs with a tmpfs of these mount options over `folder`. */
export const onSmallDisk = (folder, options) => [
  ...["unshare", "--map-root-user", "--mount", "sh", "-c"],
  ...[`mount -t tmpfs -o mode=700,${options} none "$0" && exec "$@"`, folder],
];

const [program, ...words] = onSmallDisk(tmpdir(), "size=4k");
/** The reason for `testUnless` to skip a test, or false. */
export const noSmallDisk = spawnSync(program, [...words, "true"]).status !== 0 && "needs Linux's user namespaces";
