// Decompresses Snappy pages on a GPU. A threadgroup takes a page, and works through it a window of stored bytes at a
// time.
//
// Snappy is a list of elements. Each is a literal, which holds its bytes, or a copy of earlier output. Both the parse
// and the copies look sequential, and both are done in parallel here.
//
// 1. Where an element starts depends on all before it. So every byte of the window is parsed as if one started there,
// and
//    gets the position at which that parse leaves its segment, and then its row of segments. With those, a thread finds
//    the true first element of its own segment in a few steps.
// 2. A scan of the elements' lengths says where each segment's output goes.
// 3. For each tile of that output, every byte gets its source. A source within the tile is replaced by its own source
// until
//    none is left, which doubles the distance each time. Then all the bytes are fetched at once.
//
// The stored bytes may hold anything.

#include "gpu/lanes.metal"
#include "parquet/page.metal"

// The host fills this in: see KernelPackedPage in native/parquet/parquet.cc.
struct PackedPage {
  uint stored_start;
  uint stored_size;
  uint start;
  uint size;
  // So many bytes at its start are not compressed.
  uint plain_size;
};

struct Args {
  device const uchar* stored;
  device const PackedPage* pages;
  device uchar* bytes;
  device atomic_uint* fault;
};

// It waits far more than it computes. Only CUDA asks.
constexpr uint groups_at_once(constant Args*) { return 4; }

enum : uint {
  SEGMENT = 16,
  ROW = SEGMENT * SEGMENT,
  WINDOW = SEGMENT * GROUP_SIZE,
  TILE = WINDOW,
  // A window's stored bytes are counted in so many low bits of a word, and its output in the rest.
  STORED_BITS = 13,
  LONGEST_COPY = 64,
  // Marks a source that lies in the window and not in the output. No page is this long.
  IN_WINDOW = 0x80000000u,
};

struct Shared {
  // While parsing, the two exits of each position. After that, the source of each byte of a tile.
  uint cells[WINDOW + WINDOW / SEGMENT];
  uint by_simd[SIMDS];
};

// The gap after each segment keeps the threads' accesses in different banks.
inline uint cell_of(uint position) { return position + position / SEGMENT; }

struct Element {
  bool is_literal;
  uint header_size;
  uint length;
  // How far back a copy starts.
  uint distance;
};

// `bits` has the element's first five bytes. A literal's length is cut to one that no page reaches.
inline Element element_of(ulong bits) {
  const uint tag = uint(bits) & 0xff, after = uint(bits >> 8), kind = tag & 3;
  if (kind == 1) return Element{false, 2, 4 + (tag >> 2 & 7), (tag >> 5) << 8 | (after & 0xff)};
  if (kind == 2) return Element{false, 3, 1 + (tag >> 2), after & 0xffff};
  if (kind == 3) return Element{false, 5, 1 + (tag >> 2), after};
  if (tag >> 2 < 60) return Element{true, 1, 1 + (tag >> 2), 0};
  const uint length_bytes = (tag >> 2) - 59;
  return Element{true, 1 + length_bytes, 1 + min(after & low_bits(8 * length_bytes), uint(IN_WINDOW)), 0};
}

inline uint stored_size_of(Element element) { return element.header_size + (element.is_literal ? element.length : 0); }

inline void copy_together(device uchar* to, device const uchar* from, uint size, Thread t) {
  for (uint first = t.local; first < size; first += 8 * GROUP_SIZE) {
    uchar held[8];
    UNROLL for (uint k = 0; k < 8; k++) held[k] = first + k * GROUP_SIZE < size ? from[first + k * GROUP_SIZE] : 0;
    UNROLL for (uint k = 0; k < 8; k++) {
      if (first + k * GROUP_SIZE < size) to[first + k * GROUP_SIZE] = held[k];
    }
  }
}

// The position of the first element that starts in this thread's segment or after it. An element that does not end
// within the window's `size` bytes is left for the next window.
inline uint first_element(device const uchar* window, uint size, Thread t, threadgroup Shared& shared) {
  const uint start = t.local * SEGMENT;
  ulong words[3];
  UNROLL for (uint k = 0; k < 3; k++) words[k] = start + 8 * k < size ? load_eight(window + start + 8 * k) : 0;
  UNROLL for (uint left = SEGMENT; left > 0; left--) {
    const uint j = left - 1, shift = 8 * (j % 8);
    const ulong bits = words[j / 8] >> shift | words[j / 8 + 1] << 1 << (63 - shift);
    const uint next = start + j + stored_size_of(element_of(bits));
    const uint leaves = next >= size ? WINDOW : next >= start + SEGMENT ? next : shared.cells[cell_of(next)] & 0xffff;
    shared.cells[cell_of(start + j)] = leaves << 16 | leaves;
  }
  // A row's threads lie in one SIMD group. They now take a position each, in one segment after another.
  const uint row = start / ROW * ROW;
  for (uint segment = SEGMENT - 1; segment > 0; segment--) {
    lanes_barrier();
    const uint cell = cell_of(row + (segment - 1) * SEGMENT + t.local % SEGMENT);
    const uint leaves = shared.cells[cell] & 0xffff;
    if (leaves < row + ROW) shared.cells[cell] = (shared.cells[cell_of(leaves)] & 0xffff0000u) | leaves;
  }
  group_barrier();
  uint position = 0;
  while (position < row) position = shared.cells[cell_of(position)] >> 16;
  while (position < start) position = shared.cells[cell_of(position)] & 0xffff;
  return position;
}

// The whole elements that start in one thread's segment.
struct Segment {
  uint first;
  uint end;
  // The range of the page's output that they make.
  uint output;
  uint output_end;
};

// Writes the sources of the segment's bytes that lie in the tile. It gives false if a copy starts outside the output.
inline bool note_sources(device const uchar* window, Segment segment, uint tile, uint tile_end, Thread t,
                         threadgroup Shared& shared) {
  bool is_sound = true;
  // A literal that is longer than any copy ends its segment. The lanes share it.
  uint long_start = 0, long_end = 0, long_source = 0;
  uint output = segment.output;
  for (uint at = segment.first; at < segment.end && output < tile_end && segment.output_end > tile;) {
    const Element element = element_of(load_eight(window + at));
    const uint start = max(output, tile), end = min(output + element.length, tile_end);
    const uint source =
        (element.is_literal ? IN_WINDOW + at + element.header_size : output - element.distance) - output;
    if (!element.is_literal && (element.distance == 0 || element.distance > output)) {
      is_sound = false;
      for (uint i = start; i < end; i++) shared.cells[i - tile] = IN_WINDOW;
    } else if (element.length <= LONGEST_COPY) {
      for (uint i = start; i < end; i++) shared.cells[i - tile] = source + i;
    } else {
      long_start = start;
      long_end = end;
      long_source = source;
    }
    at += stored_size_of(element);
    output += element.length;
  }
  for (uint lanes = lanes_where(long_start < long_end); lanes != 0; lanes &= lanes - 1) {
    const uint lane = ctz(lanes);
    const uint start = from_lane(long_start, lane), end = from_lane(long_end, lane);
    const uint source = from_lane(long_source, lane);
    for (uint i = start + t.lane; i < end; i += LANES) shared.cells[i - tile] = source + i;
  }
  return is_sound;
}

inline void write_tile(device const uchar* window, device uchar* output, uint tile, uint size, Thread t,
                       threadgroup Shared& shared) {
  // Nothing here branches by the byte, so that each thread has all its loads in flight at once.
  uint sources[SEGMENT];
  UNROLL for (uint k = 0; k < SEGMENT; k++) {
    const uint i = k * GROUP_SIZE + t.local, source = shared.cells[min(i, size - 1)];
    sources[k] = i < size ? source : IN_WINDOW;
  }
  for (uint any_open = 1; any_open != 0;) {
    bool is_open = false;
    UNROLL for (uint k = 0; k < SEGMENT; k++) {
      const uint place = sources[k] - tile, further = shared.cells[min(place, size - 1)];
      sources[k] = place < size ? further : sources[k];
      is_open |= sources[k] - tile < size;
    }
    group_barrier();
    UNROLL for (uint k = 0; k < SEGMENT; k++) shared.cells[k * GROUP_SIZE + t.local] = sources[k];
    const uint lanes = lanes_where(is_open);
    if (t.lane == 0) shared.by_simd[t.simd] = lanes;
    group_barrier();
    any_open = lanes_where(shared.by_simd[t.lane % SIMDS] != 0);
  }
  UNROLL for (uint k = 0; k < SEGMENT; k++) {
    device const uchar* from = sources[k] >= IN_WINDOW ? window : output;
    sources[k] = from[sources[k] % IN_WINDOW];
  }
  UNROLL for (uint k = 0; k < SEGMENT; k++) {
    if (k * GROUP_SIZE + t.local < size) output[tile + k * GROUP_SIZE + t.local] = uchar(sources[k]);
  }
}

// All threads take the same way through its loops, but only some may find that the page is damaged.
inline bool decompress(Section in, device uchar* output, uint size, Thread t, threadgroup Shared& shared) {
  ulong claimed;
  if (!read_varint(in, 5, claimed) || claimed != size) return false;
  bool is_sound = true;
  uint done = 0;
  while (in.size > 0) {
    device const uchar* window = in.at;
    const uint window_size = uint(min(in.size, ulong(WINDOW)));
    const Element leading = element_of(load_eight(window));
    if (stored_size_of(leading) > in.size || leading.length > size - done) return false;
    // What does not compress is stored as long literals.
    if (leading.is_literal && stored_size_of(leading) >= window_size) {
      copy_together(output + done, window + leading.header_size, leading.length, t);
      done += leading.length;
      skip_bytes(in, stored_size_of(leading));
      continue;
    }

    Segment segment;
    segment.first = first_element(window, window_size, t, shared);
    uint length = 0;
    for (segment.end = segment.first; segment.end < min((t.local + 1) * SEGMENT, window_size);) {
      const Element element = element_of(load_eight(window + segment.end));
      if (stored_size_of(element) > window_size - segment.end) break;
      segment.end += stored_size_of(element);
      length += element.length;
    }
    const uint through = sum_through_lane(length << STORED_BITS | (segment.end - segment.first), t.lane);
    if (t.lane == LANES - 1) shared.by_simd[t.simd] = through;
    group_barrier();
    uint before = through, total = 0;
    for (uint simd = 0; simd < SIMDS; simd++) {
      before += simd < t.simd ? shared.by_simd[simd] : 0;
      total += shared.by_simd[simd];
    }
    if (total >> STORED_BITS > size - done) return false;
    segment.output_end = done + (before >> STORED_BITS);
    segment.output = segment.output_end - length;

    for (const uint end = done + (total >> STORED_BITS); done < end; done = min(done + TILE, end)) {
      if (!note_sources(window, segment, done, min(done + TILE, end), t, shared)) is_sound = false;
      group_barrier();
      write_tile(window, output, done, min(uint(TILE), end - done), t, shared);
    }
    skip_bytes(in, total & low_bits(STORED_BITS));
  }
  return is_sound && done == size;
}

// A threadgroup for each page.
PER_THREAD decompress_pages(constant Args& a, Thread t, threadgroup Shared& shared) {
  const PackedPage page = a.pages[t.group];
  device const uchar* stored = a.stored + page.stored_start;
  device uchar* output = a.bytes + page.start;
  copy_together(output, stored, page.plain_size, t);
  // Writers disagree on whether no bytes compress to no bytes.
  if (page.plain_size == page.size) return;
  const Section in = {stored + page.plain_size, page.stored_size - page.plain_size};
  if (!decompress(in, output + page.plain_size, page.size - page.plain_size, t, shared)) {
    report_page(a.fault, PAGE_BAD_SNAPPY);
  }
}
