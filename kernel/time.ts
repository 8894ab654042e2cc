// %%time.

import { loadEngine } from "../src/kernel-api.js";

function scaled(amount: number, units: readonly string[]): string {
  let [value, unit] = [amount, 0];
  for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
  return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${units[unit]}`;
}

/** Starts the clock. The result reports what has happened since. */
export function startTimer(): () => string {
  const { stats } = loadEngine();
  const before = stats();
  const start = performance.now();
  return () => {
    const wall = scaled((performance.now() - start) * 1000, ["µs", "ms", "s"]);
    const after = stats();
    const devices = Object.entries(after.launchesByDevice)
      .map(([name, launches]) => [name, launches - (before.launchesByDevice[name] ?? 0)] as const)
      .filter(([, launches]) => launches > 0);
    const where = devices.map(([name, launches]) => (devices.length > 1 ? `${name} (${launches})` : name));
    const moved = (["Copied", "Uploaded", "Downloaded"] as const).map((how) => {
      const bytes = after[`bytes${how}`] - before[`bytes${how}`];
      return `${scaled(bytes, ["B", "kB", "MB", "GB"])} ${how.toLowerCase()}`;
    });
    const fused = after.fusedLaunches - before.fusedLaunches;
    return [
      `Wall time: ${wall}`,
      `Devices:   ${where.join(", ") || "none"}`,
      `Kernels:   ${after.launches - before.launches} launched, ${after.compiles - before.compiles} compiled`,
      `Tiers:     ${after.launches - before.launches - fused} generic, ${fused} fused`,
      `Bytes:     ${moved.join(", ")}\n`,
    ].join("\n");
  };
}
