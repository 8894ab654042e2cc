// Makes views of the strings in plain pages, on a GPU. A threadgroup takes a page, and each thread a span of its bytes.
//
// Each string follows its size, so where one starts depends on all before it. But a small size has zeros that text
// seldom has, so a thread can guess where the first string of its span starts. A guess is right if the span before
// leads to it. Those that are wrong are mended, which at worst takes as long as one thread would for the whole page.

#include "gpu/lanes.metal"
#include "parquet/page.metal"

struct Args {
  device const uchar* bytes;
  device const uchar* rewritten;
  device const Page* pages;
  device atomic_uint* fault;
  device ulong* values;
};

struct Shared {
  uint firsts[GROUP_SIZE];
  uint ends[GROUP_SIZE];
  uint by_simd[SIMDS];
};

// A guess is a size below this.
enum : uint { SHORT_STRING = 256 };

// The strings that start between `first` and the end of a span.
struct Strings {
  uint first;
  // Where the next span's first string starts, or the page's end if no more can follow.
  uint end;
  uint count;
};

inline Strings strings_from(Section page, uint first, uint span_end) {
  Strings strings = {first, first, 0};
  for (Bytes bytes; strings.end < span_end; strings.count++) {
    Section in = {page.at + strings.end, page.size - strings.end};
    if (!read_byte_array(in, bytes)) return Strings{first, uint(page.size), strings.count};
    strings.end += 4 + bytes.size;
  }
  return strings;
}

inline uint guess_first(Section page, uint start, uint span_end) {
  for (uint at = start; at < min(span_end, start + SHORT_STRING + 4); at++) {
    if (load_four(page.at + at) < SHORT_STRING) return at;
  }
  return span_end;
}

PER_THREAD view_strings(constant Args& a, Thread t, threadgroup Shared& shared) {
  const Page page = a.pages[t.group];
  if (page.count == 0 || page.encoding == PAGE_DICTIONARY) return;
  device const uchar* base = page.encoding == PAGE_REWRITTEN ? a.rewritten : a.bytes;
  const Section all = {base + page.values, page.values_size};
  // With a multiple of four, the guesses are right even if every string is empty.
  const uint size = uint(all.size), span = (size / GROUP_SIZE / 4 + 1) * 4;
  const uint start = min(t.local * span, size), span_end = min(start + span, size);
  Strings own = strings_from(all, t.local == 0 ? 0 : guess_first(all, start, span_end), span_end);

  for (uint any_wrong = 1; any_wrong != 0;) {
    shared.firsts[t.local] = own.first;
    shared.ends[t.local] = own.end;
    group_barrier();
    const uint first = t.local > 0 ? shared.ends[t.local - 1] : 0;
    // A thread waits while its neighbour is mended. Otherwise one wrong guess would mislead all the threads after it.
    const bool waits = t.local > 1 && shared.ends[t.local - 2] != shared.firsts[t.local - 1];
    const uint lanes = lanes_where(first != own.first);
    if (t.lane == 0) shared.by_simd[t.simd] = lanes;
    if (first != own.first && !waits) own = strings_from(all, first, span_end);
    group_barrier();
    any_wrong = lanes_where(shared.by_simd[t.lane % SIMDS] != 0);
  }

  uint through = sum_through_lane(own.count, t.lane);
  if (t.lane == LANES - 1) shared.ends[t.simd] = through;
  group_barrier();
  for (uint simd = 0; simd < t.simd; simd++) through += shared.ends[simd];
  if (t.local == GROUP_SIZE - 1 && through < page.count) report_page(a.fault, PAGE_CUT_SHORT);
  device const uchar* at = all.at + own.first;
  for (uint i = through - own.count; i < min(through, page.count); i++) {
    const Bytes bytes = {at + 4, load_four(at)};
    put_view(a.values, ulong(page.first_value) + i, bytes, uint(page.encoding == PAGE_REWRITTEN), base);
    at += 4 + bytes.size;
  }
}
