// `broadhead doctor`: what this installation has and whether it works, as text to paste into a bug report.
// Each finding loads what it needs, so that a broken addon is a finding too.

import { execSync } from "node:child_process";
import { appendFileSync, lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir, release, totalmem, type } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { kindOf, messageOf } from "../errors.js";
import { reportFindings, withoutPersonalData } from "./report.js";

const SETTINGS = /^(BROADHEAD_\w+|CXX|CUDA_HOME|CUDA_VISIBLE_DEVICES|XDG_CACHE_HOME)$/;

function versions(): string {
  const { version } = JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8"));
  return `${version}, on Node ${process.versions.node}`;
}

function settings(): string {
  const set = Object.entries(process.env).filter(([name, value]) => SETTINGS.test(name) && value);
  return set.map(([name, value]) => `${name}=${value}`).join("\n") || "none";
}

async function compiler(): Promise<string> {
  const { cpuDevice } = await import("../device/cpu.js");
  const [command, flags] = cpuDevice().compiler.identity.split("\n");
  return `${execSync(`${command} --version`, { encoding: "utf8" }).split("\n")[0]}\n${flags}`;
}

async function cpu(): Promise<string> {
  const { cpuDevice } = await import("../device/cpu.js");
  const { selfCheckAnswers } = await import("../device/self-check.js");
  selfCheckAnswers(cpuDevice());
  return `${cpuDevice().description}\ncompiles and runs kernels`;
}

async function gpu(isReport: boolean): Promise<string> {
  const { deviceSetting, gpuName, gpuOpeners } = await import("../device/select.js");
  const { selfCheck } = await import("../device/self-check.js");
  const { describeFaults, runTrial } = await import("../device/trial.js");
  let found: string = gpuName();
  try {
    const device = gpuOpeners[gpuName()]();
    found = `${device.name}: ${device.description}\n${device.compiler.identity}`;
    const fault = selfCheck(device);
    if (fault) throw new Error(fault);
    const trial = device.needsTrial || isReport ? runTrial() : undefined;
    if (trial && describeFaults(trial)) throw new Error(`it failed its trial in ${describeFaults(trial)}`);
    return `${found}\npassed the self-check${trial ? " and the trial of queries" : ""} against the CPU`;
  } catch (error) {
    const isAbsent = found === gpuName() && !kindOf(error) && deviceSetting() !== gpuName();
    if (isAbsent) return `none (${messageOf(error)})`;
    throw new Error(`${found}\n${messageOf(error)}`);
  }
}

async function python(): Promise<string> {
  const session = await (await import("../python/index.js")).python();
  try {
    await session.exec(`
import importlib.metadata, platform
found = {each.name.lower(): each.version for each in importlib.metadata.distributions()}
versions = ", ".join([platform.python_version()] + [f"{name} {found.get(name, 'absent')}" for name in ("pyarrow", "polars", "ipython")])`);
    const why = session.fallbackReason ? `, because ${session.fallbackReason}` : "";
    return `${session.executable}\n${await session.get("versions")}\nlink: ${session.link}${why}`;
  } finally {
    await session.close();
  }
}

async function cache(): Promise<string> {
  const { folder } = (await import("../device/disk-cache.js")).DiskCache.shared();
  const files = readdirSync(folder).flatMap((name) => lstatSync(join(folder, name), { throwIfNoEntry: false }) ?? []);
  const megabytes = files.reduce((total, file) => total + file.size, 0) / 1e6;
  return `${folder}\n${files.filter((file) => file.isSymbolicLink()).length} kernel modules, ${megabytes.toFixed(1)} MB`;
}

const FINDINGS: Readonly<Record<string, (isReport: boolean) => string | Promise<string>>> = {
  Broadhead: versions,
  System: () => `${type()} ${release()} ${process.arch}, ${Math.round(totalmem() / 2 ** 30)} GiB`,
  Settings: settings,
  Compiler: compiler,
  CPU: cpu,
  GPU: gpu,
  Python: python,
  Cache: cache,
};

const REPORT_FILE = "broadhead-report.txt";

/** Gives each finding as it is made, so that a crash leaves the earlier ones. Fails if any is a problem. */
export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: { report: { type: "boolean" } }, allowPositionals: true });
  const isReport = values.report ?? false;
  if (!isReport && positionals.length > 0) throw new Error(`Functions such as "${positionals[0]}" go with --report.`);
  if (isReport) writeFileSync(REPORT_FILE, "");
  const say = (text: string): void => {
    // What is printed may be made public too, and a home folder names its user.
    console.log(homedir() === "/" ? text : text.replaceAll(`${homedir()}/`, "~/"));
    if (isReport) appendFileSync(REPORT_FILE, `${withoutPersonalData(text)}\n`);
  };
  const problems: string[] = [];
  for (const [title, find] of Object.entries({ ...FINDINGS, ...(isReport && reportFindings(positionals)) })) {
    let text: string;
    try {
      text = await find(isReport);
    } catch (error) {
      problems.push(title);
      text = `PROBLEM: ${messageOf(error).trim()}`;
    }
    say(`${title.padEnd(10)} ${text.replaceAll("\n", "\n".padEnd(12))}`);
  }
  say(problems.length > 0 ? `\nProblems: ${problems.join(", ")}` : "\nNo problems found.");
  if (isReport) console.log(`Wrote ${REPORT_FILE}, which names no user, machine or folder.`);
  return problems.length > 0 ? 1 : 0;
}
