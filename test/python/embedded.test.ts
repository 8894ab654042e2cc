import { findInterpreter, probe } from "#src/python/interpreter.js";
import { testUnless } from "../support/skip.js";
import { testSession } from "./session-suite.js";

const { obstacle } = await probe(findInterpreter());
if (obstacle) testUnless(`this Python cannot be embedded: ${obstacle}`, "the embedded link", () => {});
else testSession("embedded");
