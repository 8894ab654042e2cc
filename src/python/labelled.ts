// A pandas Series whose index holds labels. It arrives as the Column of its values, and carries the labels with it.

import { inspect } from "node:util";
import type { Column, Table } from "../api.js";
import type { Rendering } from "../display/display.js";

const DISPLAY = Symbol.for("Jupyter.display");
const NOTE = "This column has labels. Its .labelled is the table above.";

/** Gives the column a `labelled` table, of the labels and then its values under `name`, and shows it as that table. */
export function attachLabels(column: Column, labels: Table, name: string): Column {
  const labelled = labels.withColumns({ [name]: column });
  labels.dispose();
  const dispose = column.dispose.bind(column);
  const display = (): Rendering => {
    const shown: Rendering = Reflect.get(labelled, DISPLAY).call(labelled);
    return { "text/plain": `${shown["text/plain"]}\n${NOTE}`, "text/html": `${shown["text/html"]}<p>${NOTE}</p>` };
  };
  return Object.defineProperties(column, {
    labelled: { value: labelled },
    [DISPLAY]: { value: display },
    [inspect.custom]: { value: () => inspect(labelled) },
    dispose: {
      value: () => {
        labelled.dispose();
        dispose();
      },
    },
  });
}
