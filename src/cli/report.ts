// What `broadhead doctor --report` adds to the doctor's findings, and what it leaves out of them.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir, hostname, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Device } from "../device/device.js";
import { messageOf } from "../errors.js";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const TIMED_ROWS = 2 ** 20;
/** A failure prints its case, and many failures would bury the rest. */
const MOST_CONFORMANCE_LINES = 200;

async function devices(): Promise<Device[]> {
  const gpu = (await import("../device/select.js")).gpuDevice();
  return [(await import("../device/cpu.js")).cpuDevice(), ...(gpu ? [gpu] : [])];
}

async function conformance(functions: readonly string[]): Promise<string> {
  const script = join(ROOT, "test/conformance/run.js");
  if (!existsSync(script)) return "not run, since only a clone of the repository has the suite";
  const args = [script, "--brief", "--device", (await devices()).map(({ name }) => name).join(), ...functions];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: 2 ** 28 });
  const lines = `${stderr}${stdout}`.trim().split("\n");
  const told = lines.filter((line) => !/^(skip|ok) /.test(line)).slice(-MOST_CONFORMANCE_LINES);
  if (status !== 0) throw new Error(told.join("\n"));
  return told.join("\n");
}

async function speed(): Promise<string> {
  const { PROBES, runOnce, sample, timeOf } = await import("./probes.js");
  const { pinTier } = await import("../device/tiers.js");
  const timed = await devices();
  const row = (cells: string[]): string => cells.map((cell, i) => (i ? cell.padStart(10) : cell.padEnd(30))).join("");
  return pinTier("generic", () => {
    const data = sample(TIMED_ROWS);
    const faults: string[] = [];
    const rows = Object.entries(PROBES).map(([key, probe]) => {
      const times = timed.map((device) => {
        try {
          runOnce(probe, data, device);
          return timeOf(probe, data, device, { runs: 3, ms: 0 }).toFixed(2);
        } catch (error) {
          faults.push(`${key} on ${device.name}: ${messageOf(error).split("\n")[0]}`);
          return "failed";
        }
      });
      return row([key, ...times]);
    });
    const text = [row([`ms for ${TIMED_ROWS} rows`, ...timed.map(({ name }) => name)]), ...rows, ...faults].join("\n");
    if (faults.length > 0) throw new Error(text);
    return text;
  });
}

/** `functions` narrows conformance to those names and globs. */
export function reportFindings(functions: readonly string[]): Record<string, () => Promise<string>> {
  return { Functions: () => conformance(functions), Speed: speed };
}

/** Keeps only the last name of each absolute path, and drops the names of the user and of the machine. */
export function withoutPersonalData(text: string): string {
  // A folder's name may hold spaces, so those that are known go first, and whole.
  const known = [ROOT, homedir(), tmpdir(), process.cwd(), ...Object.values(process.env)]
    .flatMap((value) => value?.split(":") ?? [])
    .flatMap((path) => (/^\/./.test(path) ? path.replace(/\/$/, "") : []))
    .sort((a, b) => b.length - a.length);
  const names = [hostname(), basename(homedir()), process.env.USER].flatMap((name) => (name ? name : []));
  const pathless = known
    .reduce((rest, path) => rest.replaceAll(path, "/…"), text)
    .replace(/(?<![\w.)\]])\/[^\s:'"]*\/([^\s/:'"]*)/g, "/…/$1");
  return pathless.replace(/[\w.-]+/g, (word) => (names.includes(word) ? "…" : word));
}
