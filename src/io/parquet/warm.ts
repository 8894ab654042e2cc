// Every kernel that reading Parquet files and data sets needs, for `broadhead warm`. They depend on physical types, and on nothing else in a file.

import { fromValues } from "../../arrow/build.js";
import type { ArrayData } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { DataBuffer, scoped } from "../../device/buffer.js";
import { onDevice } from "../../device/current.js";
import type { Device } from "../../device/device.js";
import { Shader } from "../../device/shader.js";
import { withoutRepeats } from "../../primitives/columns/unify-dictionaries.js";
import { decodedWithCodes } from "../../primitives/columns/with-codes.js";
import { parentRows } from "../../primitives/expand.js";
import { gather } from "../../primitives/gather.js";
import { FEW_ROWS } from "../../primitives/grid.js";
import { mapValues } from "../../primitives/map.js";
import { copyBytes } from "../../primitives/map-bytes.js";
import { carrierOf } from "../../primitives/rows/ctype.js";
import { apply, column, parameter, position, word } from "../../primitives/rows/row-expr.js";
import { PageKernels } from "./decode/kernels.js";
import { scanCounts } from "./decode/levels.js";
import { snappyKernels } from "./decode/snappy.js";
import { foldSizes, inLayoutOf } from "./decode/strings.js";
import { rewriteKernels, stringKernels, ValueKernels } from "./decode/values.js";

/** Together these compile all the modules of shaders/parquet for the device, and the primitives that they use. */
export function parquetKernels(device: Device): (() => unknown)[] {
  const views = (length: number): ArrayData =>
    fromValues(
      Array.from({ length }, (_, i) => Buffer.from(String(i >> 1))),
      types.binary_view,
    );
  const steps = [
    () => new PageKernels("levels"),
    rewriteKernels,
    () => device.form === "gpu" && stringKernels(),
    () => device.decompressesFrom !== undefined && snappyKernels(),
    () => new ValueKernels(16, "views"),
    () => new ValueKernels(1, "bytes"),
    ...[1, 2, 4, 8, 16, 32].map((width) => () => new ValueKernels(width)),
    // Beyond one span, a scan also scans the sums of its spans.
    () => scanCounts(DataBuffer.filled(2 ** 19, 0), 2 ** 17),
    ...[types.string, types.large_string].map((type) => () => inLayoutOf(type, views(2))),
    ...(["add", "max"] as const).map((op) => () => foldSizes(op, views(2))),
    // A few views are copied out of their pages.
    () => copyBytes(column(views(2)), 2),
    // `read` gives plain strings, which it looks up through narrow or wide codes.
    ...[types.string, types.large_string, types.string_view].flatMap((value) =>
      [2, 300].map((length) => () => {
        const dictionary = fromValues(Array.from({ length }, String), value);
        decodedWithCodes({ ...fromValues([0, 1], types.uint32), dictionary });
      }),
    ),
    // A scan's narrow decimals are widened as they are read.
    () => {
      const narrow = column(fromValues([1], { id: "decimal64", precision: 9, scale: 0 }));
      mapValues(
        apply({ name: "op_resize", shader: "numbers/decimal", templates: ["Wide<2>"] }, [narrow], carrierOf(16)),
        { length: 1 },
      );
    },
    // A filter on codes tells them from the one that stands for null.
    () => {
      const args = [position, parameter(0, types.uint32)];
      mapValues(apply({ name: "op_not_equal", shader: "core/compare" }, args, types.bool), { length: 1 });
    },
    // A data set's partition keys are repeated for the rows of one file, or of several.
    () => parentRows(fromValues([0, 1], types.uint32), 1),
    ...[types.int64, types.date32, types.string].map((type) => () => gather(fromValues([null], type), word(0), 2)),
    // The chunks of a column with over 2 GiB of text are put together with wider offsets.
    () => new Shader("common/rebase", { types: { From: "int", To: "long" } }),
    // Short and long dictionaries of several row groups are merged by different algorithms.
    ...[2, 2 * FEW_ROWS].map((length) => () => withoutRepeats(views(length))),
  ];
  return steps.map((step) => () => onDevice(device, () => scoped(() => void step())));
}
