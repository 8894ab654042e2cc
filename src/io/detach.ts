import { type ArrayData, oneChunk } from "../arrow/data.js";
import { layoutOf } from "../arrow/layout.js";
import { type Table, tableData, wrapTable } from "../frame/table.js";
import { ready, sourceOf } from "../primitives/columns/ready.js";
import { evaluate } from "../primitives/evaluate.js";
import { gather } from "../primitives/gather.js";
import { copyBytes } from "../primitives/map-bytes.js";
import { operation } from "../primitives/routing/operation.js";
import { column, decoded, position } from "../primitives/rows/row-expr.js";

function copied(data: ArrayData, isFresh = false): ArrayData {
  const { kind } = layoutOf(data.type);
  if (kind === "views") return copyBytes(column(data), data.length);
  // A gather makes new buffers at every depth, but shares a list view's child, a dictionary and the bytes behind views.
  const own = isFresh ? data : gather(data, position, data.length);
  const children = own.children.map((child) => copied(child, kind !== "list_view"));
  return { ...own, children, dictionary: own.dictionary && copied(own.dictionary) };
}

/**
 * A copy that shares nothing with the batch that the table was computed from. One shared buffer would keep the whole
 * batch alive. With `decode`, columns lose their dictionary or run-end encoding.
 */
export function detached(table: Table, decode = false): Table {
  const data = tableData(table);
  return wrapTable(
    operation({ name: "detach" }, [data], () => {
      const columns = data.columns.map((each) =>
        oneChunk(copied(decode ? evaluate(decoded(sourceOf(each)), data.length) : ready(each))),
      );
      return { ...data, columns, fields: data.fields.map((field, i) => ({ ...field, type: columns[i].type })) };
    }),
  );
}
