import { testSession } from "./session-suite.js";

testSession("shared-memory");
