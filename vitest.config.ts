import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { activeEnvironment, root } from "./scripts/shell.js";
import { skipReporter } from "./test/support/vitest/skip-reporter.ts";

// A test may compile many kernels, on a machine that is busy with others.
const TIMEOUT = 20 * 60_000;
const { PATH, VIRTUAL_ENV } = activeEnvironment();

export default defineConfig({
  cacheDir: "build/vite",
  test: {
    dir: "test",
    include: ["**/*.test.ts"],
    // The addon and an embedded Python belong to a process, so each file gets its own.
    pool: "forks",
    // By default vitest leaves one core idle.
    maxWorkers: availableParallelism(),
    testTimeout: TIMEOUT,
    hookTimeout: TIMEOUT,
    restoreMocks: true,
    // Under `auto`, what a test runs would depend on a compiler in the background.
    env: {
      PATH,
      VIRTUAL_ENV,
      PYTHONDONTWRITEBYTECODE: "",
      BROADHEAD_KERNELS: process.env.BROADHEAD_KERNELS || "generic",
    },
    // Node itself loads the built engine, as it does for a user, and Vite transforms only the tests.
    server: { deps: { external: [/\/dist\/(src|kernel|bench)\//] } },
    // No test imports these, so watch mode must be told of them. The build writes the files that are left out.
    forceRerunTriggers: [
      "{src,kernel,bench}/**/!(*.d).ts",
      "{native,shaders}/**",
      "python-shim/broadhead/**/*.py",
      "test/**/*.{js,cc,h,metal}",
    ].map((pattern) => join(root, pattern)),
    globalSetup: "test/support/vitest/build.ts",
    setupFiles: ["test/support/vitest/require-build.ts", "test/support/vitest/clean-exit.ts"],
    reporters: ["default", skipReporter],
  },
});
