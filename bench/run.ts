// `npm run bench`: times whole queries if its first argument is `tpch`, `events` or `first-run`, and otherwise
// single operations.

const args = process.argv.slice(2);
if (args[0] === "tpch" || args[0] === "events") await (await import("./queries/main.js")).main(args[0], args.slice(1));
else if (args[0] === "first-run") (await import("./first-run/main.js")).main(args.slice(1));
else {
  // A single operation is timed as it runs once it has repeated, which is on fused kernels.
  process.env.BROADHEAD_KERNELS ||= "fused";
  await (await import("./operations.js")).main(args);
}
