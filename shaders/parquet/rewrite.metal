// Rewrites pages in the delta and byte-stream-split encodings as plain ones, whatever their type.

#include "parquet/deltas.metal"

struct Args {
  device const uchar* bytes;
  device const Page* pages;
  device atomic_uint* fault;
  // The bytes in a value, or 0 if each has its size before it.
  uint width;
  // By page, the size of its plain form and where that goes.
  device ulong* sizes;
  device const ulong* starts;
  device uchar* rewritten;
  device Page* new_pages;
};

inline bool is_rewritten(Page page) {
  return page.count > 0 && page.encoding != PAGE_PLAIN && page.encoding != PAGE_DICTIONARY;
}

inline void put_low_bytes(device uchar* to, ulong number, uint count) {
  for (uint k = 0; k < count; k++) to[k] = uchar(number >> 8 * k);
}

// Each value is a prefix of the one before it, and then bytes of its own. PAGE_DELTA_LENGTHS has no prefixes.
// Without `to`, this only checks the page and finds its `size`.
inline uint rewrite_strings(constant Args& a, Page page, device uchar* to, thread ulong& size) {
  Section in = {a.bytes + page.values, page.values_size};
  const bool has_prefixes = page.encoding == PAGE_DELTA_STRINGS;
  Deltas prefixes = zero<Deltas>();
  Deltas suffixes;
  if (has_prefixes && !take_deltas(in, page.count, prefixes)) return PAGE_BAD_DELTAS;
  if (!take_deltas(in, page.count, suffixes)) return PAGE_BAD_DELTAS;
  const uint header = a.width == 0 ? 4 : 0;
  ulong previous = 0;
  size = 0;
  for (uint i = 0; i < page.count; i++) {
    if ((has_prefixes && !next_number(prefixes)) || !next_number(suffixes)) return PAGE_BAD_DELTAS;
    const ulong prefix = uint(prefixes.number);
    const ulong suffix = uint(suffixes.number);
    device const uchar* own = in.at;
    if (prefix > previous || (a.width > 0 && prefix + suffix != a.width)) return PAGE_BAD_LENGTH;
    if (!skip_bytes(in, suffix)) return PAGE_CUT_SHORT;
    if (to) {
      device uchar* value = to + size + header;
      device const uchar* before = to + size - previous;
      put_low_bytes(to + size, prefix + suffix, header);
      for (ulong k = 0; k < prefix; k++) value[k] = before[k];
      for (ulong k = 0; k < suffix; k++) value[prefix + k] = own[k];
    }
    previous = prefix + suffix;
    size += header + previous;
  }
  return PAGE_SOUND;
}

inline uint rewrite_integers(constant Args& a, Page page, device uchar* to) {
  Deltas deltas;
  if (!open_deltas(Section{a.bytes + page.values, page.values_size}, page.count, deltas)) return PAGE_BAD_DELTAS;
  for (ulong i = 0; i < page.count; i++) {
    if (!next_number(deltas)) return PAGE_BAD_DELTAS;
    // All of the column's rewritten pages hold such integers, so they are aligned.
    if (a.width == 4) {
      reinterpret_cast<device uint*>(to)[i] = uint(deltas.number);
    } else {
      reinterpret_cast<device ulong*>(to)[i] = deltas.number;
    }
  }
  return PAGE_SOUND;
}

inline void join_streams(device const uchar* from, ulong count, uint width, device uchar* to, uint lane) {
  for (ulong i = lane; i < count; i += TEAM) {
    for (uint k = 0; k < width; k++) to[i * width + k] = from[k * count + i];
  }
}

// Per page.
PER_ITEM measure_pages(constant Args& a, Index item) {
  const Page page = a.pages[item];
  ulong size = is_rewritten(page) ? ulong(page.count) * a.width : 0;
  uint found = PAGE_SOUND;
  if (is_rewritten(page) && page.encoding == PAGE_SPLIT) {
    if (size != page.values_size) found = PAGE_BAD_LENGTH;
  } else if (is_rewritten(page) && page.encoding != PAGE_DELTA) {
    found = rewrite_strings(a, page, nullptr, size);
  }
  a.sizes[item] = size;
  report_page(a.fault, found);
}

// A team for each page, once all have been measured without a fault. Deltas are followed by its first member alone.
PER_ITEM rewrite_pages(constant Args& a, Index item) {
  Page page = a.pages[item / TEAM];
  const uint lane = item % TEAM;
  if (is_rewritten(page)) {
    const ulong start = a.starts[item / TEAM];
    ulong size = a.starts[item / TEAM + 1] - start;
    device const uchar* from = a.bytes + page.values;
    device uchar* to = a.rewritten + start;
    if (page.encoding != PAGE_SPLIT) {
      if (lane > 0) return;
      const bool is_delta = page.encoding == PAGE_DELTA;
      report_page(a.fault, is_delta ? rewrite_integers(a, page, to) : rewrite_strings(a, page, to, size));
    } else if (a.width == 4) {
      // With a constant width the CPU's loop vectorises.
      join_streams(from, page.count, 4, to, lane);
    } else if (a.width == 8) {
      join_streams(from, page.count, 8, to, lane);
    } else {
      join_streams(from, page.count, a.width, to, lane);
    }
    page.values = start;
    page.values_size = size;
    page.encoding = PAGE_REWRITTEN;
  }
  if (lane == 0) a.new_pages[item / TEAM] = page;
}
