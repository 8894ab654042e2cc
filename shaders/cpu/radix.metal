// One pass of a stable radix sort, on a digit of up to 11 bits. A task takes a span of keys.

struct Args {
  device const Key* keys;
  // Without them, each key's own position.
  device const uint* rows;
  // Both are by digit, and then by span. A lone span needs neither, and counts for itself.
  device uint* counts;
  device const uint* starts;
  device Key* sorted_keys;
  device uint* sorted_rows;
  // A `Line` for each worker and digit. Without them, keys go straight to their places.
  device uchar* lines;
  uint shift;
  uint digits;
  uint span_rows;
  uint length;
};

enum : uint { RADIX = 2048, LINE_ROWS = 16 };

inline uint digit_of(constant Args& a, Key key) { return uint(key >> a.shift) & (a.digits - 1); }

inline Index span_start(constant Args& a, uint span) { return min(Index(span) * a.span_rows, Index(a.length)); }

// Two tables, so that a run of one digit does not wait on a single counter.
inline void tally(constant Args& a, uint span, uint* counts) {
  uint others[RADIX];
  for (uint digit = 0; digit < a.digits; digit++) counts[digit] = others[digit] = 0;
  Index i = span_start(a, span);
  const Index end = span_start(a, span + 1);
  for (; i + 2 <= end; i += 2) {
    counts[digit_of(a, a.keys[i])]++;
    others[digit_of(a, a.keys[i + 1])]++;
  }
  if (i < end) counts[digit_of(a, a.keys[i])]++;
  for (uint digit = 0; digit < a.digits; digit++) counts[digit] += others[digit];
}

PER_TASK count_digits(constant Args& a, Task task) {
  uint counts[RADIX];
  tally(a, task.index, counts);
  for (uint digit = 0; digit < a.digits; digit++) a.counts[digit * task.count + task.index] = counts[digit];
}

// Stores to thousands of places at once miss the cache and the TLB, so each digit fills whole cache lines here first.
struct Line {
  Key keys[LINE_ROWS];
  uint rows[LINE_ROWS];
};

COLD void flush_part(const Line& line, uint from, uint to, Key* keys, uint* rows) {
  for (uint place = from; place < to; place++) {
    keys[place] = line.keys[place % LINE_ROWS];
    rows[place] = line.rows[place % LINE_ROWS];
  }
}

inline void move_by_lines(constant Args& a, Task task, uint* places) {
  Line* lines = reinterpret_cast<Line*>(a.lines) + task.worker * a.digits;
  uint firsts[RADIX];
  for (uint digit = 0; digit < a.digits; digit++) firsts[digit] = places[digit];
  for (Index i = span_start(a, task.index), end = span_start(a, task.index + 1); i < end; i++) {
    const Key key = a.keys[i];
    const uint digit = digit_of(a, key);
    const uint place = places[digit]++;
    Line& line = lines[digit];
    line.keys[place % LINE_ROWS] = key;
    line.rows[place % LINE_ROWS] = a.rows ? a.rows[i] : uint(i);
    if (place % LINE_ROWS != LINE_ROWS - 1) continue;
    const uint start = place - (LINE_ROWS - 1);
    if (start < firsts[digit]) {
      flush_part(line, firsts[digit], place + 1, a.sorted_keys, a.sorted_rows);
      continue;
    }
    stream(a.sorted_keys + start, line.keys, sizeof line.keys);
    stream(a.sorted_rows + start, line.rows, sizeof line.rows);
  }
  for (uint digit = 0; digit < a.digits; digit++) {
    const uint start = max(firsts[digit], places[digit] / LINE_ROWS * LINE_ROWS);
    flush_part(lines[digit], start, places[digit], a.sorted_keys, a.sorted_rows);
  }
  finish_streaming();
}

PER_TASK move_keys(constant Args& a, Task task) {
  uint places[RADIX];
  if (a.starts) {
    for (uint digit = 0; digit < a.digits; digit++) places[digit] = a.starts[digit * task.count + task.index];
  } else {
    tally(a, 0, places);
    for (uint digit = 0, total = 0; digit < a.digits; digit++) {
      total += places[digit];
      places[digit] = total - places[digit];
    }
  }
  if (a.lines) return move_by_lines(a, task, places);
  for (Index i = span_start(a, task.index), end = span_start(a, task.index + 1); i < end; i++) {
    const Key key = a.keys[i];
    const uint place = places[digit_of(a, key)]++;
    a.sorted_keys[place] = key;
    a.sorted_rows[place] = a.rows ? a.rows[i] : uint(i);
  }
}
