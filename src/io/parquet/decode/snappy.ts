// Decompresses pages on a GPU, which does that faster than the bus can bring them.

import { DataBuffer } from "../../../device/buffer.js";
import { Shader } from "../../../device/shader.js";
import { SPARE_BYTES } from "../format.js";
import { checked, clearSpare } from "./kernels.js";

/** `PackedPage` of shaders/parquet/snappy.metal. */
const PACKED_PAGE_BYTES = 20;

export const snappyKernels = (): Shader => new Shader("parquet/snappy");

/** The `size` bytes of the pages that `packed` lists. It frees `stored`. */
export function decompressed(stored: DataBuffer, packed: Uint8Array, size: number): DataBuffer {
  const bytes = clearSpare(DataBuffer.allocate(size + SPARE_BYTES));
  const args = { stored, bytes, pages: DataBuffer.of(packed) };
  checked((fault) => snappyKernels().run("decompress_pages", packed.length / PACKED_PAGE_BYTES, { ...args, fault }));
  stored.discard();
  return bytes;
}
