// Keeps the selected strings, in order. A task takes a span of rows: one pass adds up the sizes, and another writes the
// offsets and bytes. A null keeps no bytes.

#include "rows/core/selection.metal"
#include "rows/core/sink.metal"

struct Args {
  device const uint* mask;
  device const uint* starts;
  device const Offset* offsets;
  device const uchar* data;
  device const uchar* validity;
  uint shift;
  device ulong* span_sizes;
  // One more than there are spans.
  device const Offset* span_starts;
  device Offset* kept_offsets;
  device uchar* kept_data;
  uint rows;
};

// A string this short is copied with the bytes after it, which takes no branch on its size.
enum : uint { SHORT = 32 };

inline Index span_end(constant Args& a, Task task) { return min((task.index + 1ul) * SPAN_ROWS, Index(a.rows)); }

inline uint valid_from(constant Args& a, Index base) {
  return a.validity ? load_bits(a.validity + base / 8, a.shift, min(a.rows - base, Index(32))) : ~0u;
}

PER_TASK measure_spans(constant Args& a, Task task) {
  ulong size = 0;
  for (Index base = Index(task.index) * SPAN_ROWS, end = span_end(a, task); base < end; base += 32) {
    const uint counted = a.mask[base / 32] & valid_from(a, base);
    const Offset* offsets = a.offsets + base;
    Offset sum = 0;
    if (end - base >= 32 && popcount(counted) > 4) {
      INDEPENDENT for (uint j = 0; j < 32; j++) sum += (offsets[j + 1] - offsets[j]) & -Offset(counted >> j & 1);
    } else {
      for (uint rest = counted; rest; rest &= rest - 1) sum += offsets[ctz(rest) + 1] - offsets[ctz(rest)];
    }
    size += sum;
  }
  a.span_sizes[task.index] = size;
}

PER_TASK copy_spans(constant Args& a, Task task) {
  const Index first = Index(task.index) * SPAN_ROWS;
  const Index end = span_end(a, task);
  Offset* out = a.kept_offsets + a.starts[first / 32 / UNIT_WORDS];
  long at = a.span_starts[task.index];
  // No more remains to be written than to be read, so a short copy from here reads within the data too.
  const long last_short = long(a.span_starts[task.index + 1]) - SHORT;
  for (Index base = first; base < end; base += 32) {
    const uint valid = valid_from(a, base);
    for (uint rest = a.mask[base / 32]; rest; rest &= rest - 1) {
      const uint j = __builtin_ctz(rest);
      const uchar* from = a.data + a.offsets[base + j];
      const long size = (a.offsets[base + j + 1] - a.offsets[base + j]) & -long(valid >> j & 1);
      *out++ = Offset(at);
      if (size <= SHORT && at <= last_short) {
        __builtin_memcpy(a.kept_data + at, from, SHORT);
      } else {
        Writer writer = {a.kept_data + at};
        put(writer, Bytes{from, uint(size)});
      }
      at += size;
    }
  }
  if (end == a.rows) *out = Offset(at);
}
