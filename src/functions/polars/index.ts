// The functions behind those of Polars' methods that Arrow's functions cannot express. Users reach them only through the
// methods of src/frame/vocabulary. Their names and options are stored in pickled streams.

import type { Declaration } from "../declaration.js";
import { convert } from "./convert.js";
import { floordiv } from "./floordiv.js";

export const polars: readonly Declaration[] = [convert, floordiv];
