// `npm run bench`: times whole queries if its first argument is `tpch`, and otherwise single operations.

const args = process.argv.slice(2);
if (args[0] === "tpch") await (await import("./tpch/main.js")).main(args.slice(1));
else await (await import("./operations.js")).main(args);
