// After a build that failed in watch mode, dist/ is out of date, and no test may pass on it.

import { inject } from "vitest";

if (inject("buildFailed")) throw new Error("The build failed, so this file's tests have not run.");
