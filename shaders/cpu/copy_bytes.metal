// Strings, end to end. The program's output is the string. A task takes a span of rows: one pass adds up their sizes,
// and another writes their offsets and bytes.

#include "rows/core/sink.metal"

struct Args {
  device ulong* span_sizes;
  device uint* validity;
  // One more than there are spans.
  device const Offset* span_starts;
  device Offset* offsets;
  device uchar* data;
  uint rows;
};

enum : uint { BATCH = 128 };

inline Index span_end(constant Args& a, Task task) { return min((task.index + 1ul) * SPAN_ROWS, Index(a.rows)); }

inline ulong measure_tile(constant Args& a, Index base, uint count) {
  Tile tile = tile_at(a, base, count);
  ulong size = 0;
  uint valid = 0;
  uint faults = 0;
  for (uint j = 0; j < count; j++) {
    Row row = row_in(a, tile, base + j, j);
    size += row.k0 ? row.v0.size : 0;
    valid |= uint(row.k0) << j;
    faults |= row.fault;
  }
  if (a.validity) a.validity[base / 32] = valid;
  if (faults) report_faults(a, base, count);
  return size;
}

PER_TASK measure_spans(constant Args& a, Task task) {
  ulong size = 0;
  for (Index base = Index(task.index) * SPAN_ROWS, end = span_end(a, task); base < end; base += 32) {
    if (base + LOOKUPS_AHEAD + 32 <= end) prefetch_lookups(a, base + LOOKUPS_AHEAD);
    size += measure_tile(a, base, min(end - base, Index(32)));
  }
  a.span_sizes[task.index] = size;
}

// It may also write the bytes after them, up to `limit`.
inline void copy_before(uchar* to, Bytes bytes, const uchar* limit) {
#ifdef HAS_BYTE_VECTORS
  if (bytes.size <= 32 && limit - to >= 32) {
    *(ByteVector*)to = load_first<ByteVector>(bytes.data, bytes.size);
    return;
  }
#endif
  Writer out = {to};
  put(out, bytes);
}

// A batch is asked for before any of it is copied, so that a gather's cache misses overlap.
PER_TASK copy_spans(constant Args& a, Task task) {
  ulong at = a.span_starts[task.index];
  const uchar* limit = a.data + a.span_starts[task.index + 1];
  const Index end = span_end(a, task);
  for (Index base = Index(task.index) * SPAN_ROWS; base < end; base += BATCH) {
    const uint count = min(end - base, Index(BATCH));
    const uchar* sources[BATCH];
    uint sizes[BATCH];
    for (uint first = 0; first < count; first += 32) {
      if (base + first + BATCH + 32 <= end) prefetch_lookups(a, base + first + BATCH);
      const uint some = min(count - first, 32u);
      Tile tile = tile_at(a, base + first, some);
      for (uint j = 0; j < some; j++) {
        Row row = row_in(a, tile, base + first + j, j);
        __builtin_prefetch(sources[first + j] = row.k0 ? row.v0.data : limit);
        sizes[first + j] = row.k0 ? row.v0.size : 0;
      }
    }
    for (uint j = 0; j < count; j++) {
      a.offsets[base + j] = Offset(at);
      copy_before(a.data + at, Bytes{sources[j], sizes[j]}, limit);
      at += sizes[j];
    }
  }
  if (end == a.rows) a.offsets[end] = Offset(at);
}
