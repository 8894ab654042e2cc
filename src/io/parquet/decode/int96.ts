// INT96 timestamps have nanoseconds, and a range that Arrow's nanoseconds lack: Spark writes 9999-12-31 for "never".
// Nothing in the footer tells, so such a column is decoded once when its file is opened.

import { scoped } from "../../../device/buffer.js";
import { kindOf } from "../../../errors.js";
import type { Footer } from "../footer/footer.js";
import { type Leaf, type SchemaNode, withChildNodes } from "../footer/schema.js";
import { Physical } from "../format.js";
import { PageLoader } from "../pages.js";
import type { OpenFiles } from "../stored-file.js";
import { DistantDate } from "./kernels.js";
import { decodeValues } from "./values.js";

function hasDistantDate(files: OpenFiles, { rowGroups }: Footer, leaf: Leaf): boolean {
  const requests = rowGroups
    .filter(({ rows }) => rows > 0)
    .map(({ chunks, rows }) => ({ leaf, chunks: [{ chunk: chunks[leaf.index], rows }] }));
  using loader = new PageLoader();
  loader.expect(requests);
  try {
    for (const request of requests) {
      scoped(() => {
        const pages = loader.take(files, request);
        decodeValues(pages, { id: "timestamp", unit: "ns" }, { length: pages.values });
      });
    }
    return false;
  } catch (error) {
    // Damage is reported when the column is read, since a query may not need it.
    if (kindOf(error) !== "invalid" && kindOf(error) !== "unsupported") throw error;
    return error instanceof DistantDate;
  }
}

/** The node, with microseconds for each INT96 leaf that has a date before 1677 or after 2262. */
export function withInt96Units(files: OpenFiles, footer: Footer, node: SchemaNode): SchemaNode {
  if (!node.leaf)
    return withChildNodes(
      node,
      node.children.map((child) => withInt96Units(files, footer, child)),
    );
  if (node.leaf.physical !== Physical.int96 || !hasDistantDate(files, footer, node.leaf)) return node;
  return { ...node, field: { ...node.field, type: { id: "timestamp", unit: "us" } } };
}
