import { arrayData, isScalar, oneChunk, scalarOf } from "../../arrow/data.js";
import { sameType, typeName, types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { Shader } from "../../device/shader.js";
import { BroadheadError } from "../../errors.js";
import { ready } from "../../primitives/columns/ready.js";
import { mapValues } from "../../primitives/map.js";
import { isValid } from "../../primitives/rows/basic-ops.js";
import { column, lookup, position } from "../../primitives/rows/row-expr.js";
import { RowProgram } from "../../primitives/rows/row-program.js";
import { comparable } from "../../primitives/sort/sort-keys.js";
import { type Declaration, vectorFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { columnArgument } from "../selections/filter-take.js";
import { alike } from "../type-class.js";
import { ORDERED } from "./keys.js";

const name = "search_sorted";

export const searchSorted: Declaration = vectorFunction({
  name,
  doc: "Where each needle would go in values that ascend, with their nulls at one end. A null needle gives a null.",
  args: ["values", "needles"],
  signatures: alike(2, ...ORDERED.filter((typeClass) => typeClass !== "null")),
  options: optionsClass("SearchSortedOptions", {
    side: option.choice("Whether a needle goes before or after the values that equal it.", ["left", "right"], "left"),
  }),
  run([haystack, given], { side }) {
    const values = ready(columnArgument(name, haystack));
    const needles = isScalar(given) ? given.scalar : ready(columnArgument(name, given));
    if (!sameType(values.type, needles.type)) {
      const both = `${typeName(values.type)} and ${typeName(needles.type)}`;
      throw new BroadheadError("type", `${name} arguments must have matching types, but got ${both}. Cast one.`);
    }
    const { length } = needles;
    const program = new RowProgram(
      { length },
      [values, needles].map((data) => comparable(lookup(data, position))),
    );
    const places = DataBuffer.allocate(length * 8);
    const args = { places, length: values.length, past_equal: side === "right" };
    new Shader("common/search", {}, program).run("search", length, args, 32);
    const validity = needles.validity && mapValues(isValid(column(needles)), { length }).buffers[0];
    const result = arrayData(types.uint64, length, [places], validity);
    return isScalar(given) ? scalarOf(result) : oneChunk(result);
  },
});
