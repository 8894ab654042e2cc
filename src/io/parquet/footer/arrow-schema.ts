// Arrow's writers store their own schema in the footer. It restores what Parquet's types cannot say, such as a time
// zone, a dictionary or the layout of strings. The rules are pyarrow's.
//
// Only apache-arrow's generated accessors are loaded, since the whole package takes longer to load than most files take
// to read.

import { createRequire } from "node:module";
import type { Field as StoredField } from "apache-arrow/fb/field";
import { fieldFromNode, fieldToNode } from "../../../arrow/c-data/schema.js";
import { type DataType, DECIMAL_IDS, integerType, type Metadata, storageOf, types } from "../../../arrow/type.js";
import { kindOf } from "../../../errors.js";
import { damaged } from "../faults.js";
import { type SchemaNode, withChildNodes } from "./schema.js";

const SCHEMA_KEY = "ARROW:schema";
const UNITS = ["s", "ms", "us", "ns"] as const;

type Accessors = typeof import("apache-arrow/fb/Schema_generated") & typeof import("apache-arrow/fb/message");
const require = createRequire(import.meta.url);
let loaded: Accessors | undefined;

function accessors(): Accessors {
  loaded ??= { ...require("apache-arrow/fb/Schema_generated"), ...require("apache-arrow/fb/message") } as Accessors;
  return loaded;
}

function metadataOf(owner: Pick<StoredField, "bb" | "customMetadata" | "customMetadataLength">): Metadata {
  const count = owner.customMetadataLength();
  if (count * 4 > (owner.bb?.capacity() ?? 0)) throw new RangeError();
  const asBytes = 1;
  const text = (bytes?: Uint8Array | string | null): string => Buffer.from(bytes ?? "").toString("latin1");
  return Array.from({ length: count }, (_, i) => {
    const pair = owner.customMetadata(i);
    return [text(pair?.key(asBytes)), text(pair?.value(asBytes))];
  });
}

/** The stored type where it is another form of the type that Parquet's schema gives, and otherwise the latter. */
function restoredType(type: DataType, stored: StoredField): DataType {
  const { Type, Decimal, Duration, FixedSizeList, Timestamp } = accessors();
  const [id, dictionary] = [stored.typeType(), stored.dictionary()];
  if (dictionary) {
    if (type.id !== "string" && type.id !== "binary") return type;
    const index = integerType(
      (dictionary.indexType()?.bitWidth() ?? 32) / 8,
      dictionary.indexType()?.isSigned() ?? true,
    );
    return { id: "dictionary", index, value: type, ordered: dictionary.isOrdered() };
  }
  switch (type.id) {
    case "string":
      return id === Type.LargeUtf8 ? types.large_string : id === Type.Utf8View ? types.string_view : type;
    case "binary":
      return id === Type.LargeBinary ? types.large_binary : id === Type.BinaryView ? types.binary_view : type;
    case "int64":
      return id === Type.Duration ? { id: "duration", unit: UNITS[stored.type(new Duration()).unit()] } : type;
    case "timestamp": {
      const timezone = id === Type.Timestamp && type.timezone && stored.type(new Timestamp()).timezone();
      return timezone ? { ...type, timezone } : type;
    }
    case "decimal128":
      if (id !== Type.Decimal) return type;
      return { ...type, id: DECIMAL_IDS[Math.log2(stored.type(new Decimal()).bitWidth() / 32)] ?? type.id };
    case "list":
      if (id === Type.LargeList) return { ...type, id: "large_list" };
      if (id === Type.ListView) return { ...type, id: "list_view" };
      if (id === Type.LargeListView) return { ...type, id: "large_list_view" };
      if (id !== Type.FixedSizeList) return type;
      return { id: "fixed_size_list", item: type.item, size: stored.type(new FixedSizeList()).listSize() };
    case "map":
      return id === Type.Map ? { ...type, keysSorted: stored.type(new (accessors().Map)()).keysSorted() } : type;
    default:
      return type;
  }
}

function restoredNode(given: SchemaNode, stored: StoredField | null): SchemaNode {
  if (!stored) return given;
  const hasSameChildren = given.children.length === stored.childrenLength();
  const children = given.children.map((child, i) => restoredNode(child, hasSameChildren ? stored.children(i) : null));
  const node = withChildNodes(given, children);
  const { type, metadata = [] } = node.field;
  const storedMetadata = metadataOf(stored);
  const isExtension = storedMetadata.some(([key]) => key === "ARROW:extension:name");
  const restored = type.id === "extension" && !isExtension ? type : restoredType(storageOf(type), stored);
  const merged = [...new Map([...storedMetadata, ...metadata])];
  // This checks the type, and turns the metadata of an extension into one.
  return { ...node, field: fieldFromNode(fieldToNode({ ...node.field, type: restored, metadata: merged })) };
}

export interface Schema {
  readonly nodes: readonly SchemaNode[];
  readonly metadata: Metadata;
}

/** `metadata` is the footer's. Without a stored schema of as many columns, nothing changes. */
export function withArrowSchema({ nodes, metadata }: Schema): Schema {
  const encoded = metadata.find(([key]) => key === SCHEMA_KEY)?.[1];
  if (encoded === undefined) return { nodes, metadata };
  const { Message, Schema } = accessors();
  const { ByteBuffer } = require("flatbuffers") as typeof import("flatbuffers");
  try {
    // The message's size comes first, and since Arrow 0.15 a marker before that.
    const bytes = Buffer.from(encoded, "base64");
    const message = new ByteBuffer(bytes.subarray(bytes.readInt32LE(0) === -1 ? 8 : 4));
    const stored: InstanceType<typeof Schema> = Message.getRootAsMessage(message).header(new Schema());
    if (stored.fieldsLength() !== nodes.length) return { nodes, metadata: metadataOf(stored) };
    return { nodes: nodes.map((node, i) => restoredNode(node, stored.fields(i))), metadata: metadataOf(stored) };
  } catch (error) {
    throw kindOf(error) ? error : damaged("the Arrow schema in its footer is malformed");
  }
}
