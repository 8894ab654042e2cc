// Numbers that the file format defines.

export const Physical = {
  boolean: 0,
  int32: 1,
  int64: 2,
  int96: 3,
  float: 4,
  double: 5,
  byteArray: 6,
  fixedBytes: 7,
} as const;

export const Encoding = {
  plain: 0,
  plainDictionary: 2,
  rle: 3,
  bitPacked: 4,
  delta: 5,
  deltaLengths: 6,
  deltaStrings: 7,
  dictionary: 8,
  split: 9,
} as const;

export const Codec = { none: 0, snappy: 1, gzip: 2, brotli: 4, hadoopLz4: 5, zstd: 6, lz4: 7 } as const;

export const Repetition = { required: 0, optional: 1, repeated: 2 } as const;

/** The members of the union LogicalType. */
export const Logical = {
  string: 1,
  map: 2,
  list: 3,
  decimal: 5,
  date: 6,
  time: 7,
  timestamp: 8,
  integer: 10,
  null: 11,
  json: 12,
  uuid: 14,
  float16: 15,
} as const;

/** The older annotations. Each of the two kinds of integers has four numbers, for 8 to 64 bits. */
export const Converted = {
  string: 0,
  map: 1,
  mapEntries: 2,
  list: 3,
  decimal: 5,
  date: 6,
  timeMillis: 7,
  timeMicros: 8,
  timestampMillis: 9,
  timestampMicros: 10,
  uint8: 11,
  int8: 15,
  int64: 18,
  json: 19,
  interval: 21,
} as const;

/** Kernels load whole words, which may reach this far past the last page. */
export const SPARE_BYTES = 16;
/** Views hold positions in 31 bits. */
export const MOST_BYTES: number = 2 ** 31 - 1 - SPARE_BYTES;
