// A Parquet schema as a tree of Arrow fields, each with the levels that say where its values are.

import { type DataType, type Field, MAX_DEPTH } from "../../../arrow/type.js";
import { damaged } from "../faults.js";
import { Converted, Logical, Physical, Repetition } from "../format.js";
import type { SchemaElement } from "./footer.js";
import { leafType } from "./leaf-type.js";

/** A column as the file stores it. */
export interface Leaf {
  /** Its position among the chunks of a row group. */
  readonly index: number;
  readonly element: SchemaElement;
  readonly physical: number;
  /** Its greatest levels. */
  readonly definition: number;
  readonly repetition: number;
}

/**
 * A leaf has an entry, with two levels, for each value, null and empty list. An entry is a slot of a node's array if it
 * repeats at `repetition` or further out and is defined to `slotDefinition`. That slot is valid from `definition` up.
 */
interface Levels {
  readonly repetition: number;
  readonly slotDefinition: number;
  readonly definition: number;
}

export interface SchemaNode extends Levels {
  readonly field: Field;
  readonly children: readonly SchemaNode[];
  readonly leaf?: Leaf;
}

interface Element extends SchemaElement {
  readonly children: readonly Element[];
  readonly leafIndex?: number;
}

function treeOf(elements: readonly SchemaElement[]): Element {
  let [next, leaves] = [0, 0];
  const take = (depth: number): Element => {
    if (depth > MAX_DEPTH) throw damaged(`its schema nests more than ${MAX_DEPTH} deep`);
    const element = elements[next++];
    if (!element || element.childCount > elements.length - next) throw damaged("its schema is cut short");
    if (element.childCount === 0 && depth > 0) return { ...element, children: [], leafIndex: leaves++ };
    return { ...element, children: Array.from({ length: element.childCount }, () => take(depth + 1)) };
  };
  const root = take(0);
  if (next < elements.length) throw damaged("its schema has nodes outside its root");
  return root;
}

const isRepeated = (element: Element): boolean => element.repetition === Repetition.repeated;

const isList = ({ logical, converted }: Element): boolean =>
  logical ? logical.member === Logical.list : converted === Converted.list;

const isMap = ({ logical, converted }: Element): boolean =>
  logical ? logical.member === Logical.map : converted === Converted.map || converted === Converted.mapEntries;

/** The levels of the items of a list that has these. */
function within({ repetition, definition }: Levels): Levels {
  return { repetition: repetition + 1, slotDefinition: definition + 1, definition: definition + 1 };
}

function nodeOf(element: Element, type: DataType, levels: Levels, children: readonly SchemaNode[]): SchemaNode {
  const { name, repetition, fieldId = -1 } = element;
  const field: Field = { name, type, nullable: repetition === Repetition.optional };
  const metadata = [["PARQUET:field_id", String(fieldId)] as const];
  return { ...levels, children, field: fieldId >= 0 ? { ...field, metadata } : field };
}

const withoutId = (element: Element): Element => ({ ...element, fieldId: undefined });

function listNode(element: Element, levels: Levels, item: SchemaNode): SchemaNode {
  return nodeOf(element, { id: "list", item: item.field }, levels, [item]);
}

function structNode(element: Element, levels: Levels): SchemaNode {
  const children = element.children.map((child) => fieldNode(child, levels));
  return nodeOf(element, { id: "struct", fields: children.map(({ field }) => field) }, levels, children);
}

/** The one repeated child that a list or a map must have. */
function repeatedChild({ children, name }: Element): Element {
  if (children.length === 1 && isRepeated(children[0])) return children[0];
  throw damaged(`the list or map ${JSON.stringify(name)} does not have exactly one repeated field`);
}

/** The repeated field normally wraps the item, but in older files it is the item itself. */
function annotatedList(element: Element, levels: Levels): SchemaNode {
  const repeated = repeatedChild(element);
  const { children, name } = repeated;
  const isWrapper =
    children.length === 1 && !isRepeated(children[0]) && name !== "array" && name !== `${element.name}_tuple`;
  const item = isWrapper ? fieldNode(children[0], within(levels)) : valueNode(repeated, within(levels));
  return listNode(element, levels, item);
}

function annotatedMap(element: Element, levels: Levels): SchemaNode {
  const repeated = repeatedChild(element);
  const { children } = repeated;
  if (children.length === 1) return annotatedList(element, levels);
  if (children.length !== 2 || children[0].repetition !== Repetition.required) {
    throw damaged(`the map ${JSON.stringify(element.name)} does not have a required key and a value`);
  }
  const entries = structNode({ ...repeated, name: element.name }, within(levels));
  return nodeOf(element, { id: "map", item: entries.field, keysSorted: false }, levels, [entries]);
}

/** The element's own values, at levels that already count its being optional or repeated. */
function valueNode(element: Element, levels: Levels): SchemaNode {
  if (element.leafIndex === undefined) {
    if (isList(element)) return annotatedList(element, levels);
    return isMap(element) ? annotatedMap(element, levels) : structNode(element, levels);
  }
  const { leafIndex: index, physical = Physical.boolean } = element;
  const leaf = { index, element, physical, definition: levels.definition, repetition: levels.repetition };
  return { ...nodeOf(element, leafType(element), levels, []), leaf };
}

function fieldNode(element: Element, parent: Levels): SchemaNode {
  switch (element.repetition) {
    case Repetition.required:
      return valueNode(element, parent);
    case Repetition.optional:
      return valueNode(element, { ...parent, definition: parent.definition + 1 });
    case Repetition.repeated:
      return listNode(element, parent, valueNode(withoutId(element), within(parent)));
    default:
      throw damaged(`the column ${JSON.stringify(element.name)} is neither required, optional nor repeated`);
  }
}

/** A node for each column of the table. */
export function columnNodes(elements: readonly SchemaElement[]): SchemaNode[] {
  const top = { repetition: 0, slotDefinition: 0, definition: 0 };
  return treeOf(elements).children.map((element) => fieldNode(element, top));
}

export function leavesOf(node: SchemaNode): Leaf[] {
  return node.leaf ? [node.leaf] : node.children.flatMap(leavesOf);
}

/** The node with other children, whose fields its type then has. It must not be of an extension type. */
export function withChildNodes(node: SchemaNode, children: readonly SchemaNode[]): SchemaNode {
  const fields = children.map(({ field }) => field);
  let { type } = node.field;
  if ("item" in type) type = { ...type, item: fields[0] };
  else if ("fields" in type) type = { ...type, fields };
  return { ...node, children, field: { ...node.field, type } };
}
