// Rows whose sorted words tie, compared on their whole keys, which are the program's outputs. A task takes a span of
// rows, and the short runs that start in it.

#include "rows/keys/order.metal"

struct Args {
  // One of the two.
  device const uint* narrow_words;
  device const ulong* wide_words;
  // Sorted in place.
  device uint* rows;
  // A bit for each row of a long run that belongs before the last one, and a word that says whether any does.
  device atomic_uint* misplaced;
  device atomic_uint* unsettled;
  device uchar* starts;
  uint length;
};

enum : uint { BATCH_ROWS = 512 };

inline ulong word_at(constant Args& a, Index i) { return a.narrow_words ? a.narrow_words[i] : a.wide_words[i]; }

NO_INLINE int compare_rows(constant Args& a, uint first, uint second) {
  const Row x = row_at(a, first);
  const Row y = row_at(a, second);
  EACH_OUTPUT(COMPARE_OUTPUT)
  return 0;
}

inline void touch(ulong part) { __asm__ volatile("" : : "r"(part)); }
inline void touch(DirectedText part) { __builtin_prefetch(part.text.data); }

// Lists the places of a batch that tie with the one before, and brings their keys into the cache. In a loop without
// branches the misses overlap, where a comparison would wait for each in turn.
NO_INLINE uint find_followers(constant Args& a, Index from, Index to, uint* followers) {
  uint count = 0;
  for (Index i = max(from, Index(1)); i < to; i++) {
    followers[count] = i;
    count += word_at(a, i) == word_at(a, i - 1);
  }
  for (uint n = 0; n < count * 2; n++) {
    // Another task may be sorting this run, but any of its rows will do.
    const Row row = row_at(a, __atomic_load_n(a.rows + followers[n / 2] - n % 2, __ATOMIC_RELAXED));
#define TOUCH(k) touch(row.v##k);
    EACH_OUTPUT(TOUCH)
  }
  return count;
}

// Short runs are sorted here, by insertion. Long ones are only checked, since most hold equal keys.
PER_TASK settle_ties(constant Args& a, Task task) {
  uint followers[BATCH_ROWS];
  const Index first = share_start(task, a.length);
  const Index end = share_end(task, a.length);
  // The run that has been looked at last, as far as is known.
  Index run_end = 0;
  bool is_long = false;
  for (Index base = first; base < end; base += BATCH_ROWS) {
    const uint count = find_followers(a, base, min(base + BATCH_ROWS, end), followers);
    for (uint n = 0; n < count; n++) {
      const Index i = followers[n];
      if (i > run_end) {
        const ulong word = word_at(a, i);
        Index start = i - 1;
        while (start > 0 && i - start < SHORT_RUN && word_at(a, start - 1) == word) start--;
        is_long = a.length - start > SHORT_RUN && word_at(a, start + SHORT_RUN) == word;
        // A short run belongs to the task that has its second row.
        for (Index next = i; !is_long && start + 1 == i && next < a.length && word_at(a, next) == word; next++) {
          const uint row = a.rows[next];
          Index j = next;
          for (; j > start && compare_rows(a, a.rows[j - 1], row) > 0; j--) a.rows[j] = a.rows[j - 1];
          a.rows[j] = row;
        }
      }
      run_end = i + 1;
      if (!is_long || compare_rows(a, a.rows[i - 1], a.rows[i]) <= 0) continue;
      fetch_or(a.misplaced + i / 32, 1u << i % 32);
      if (!load_word(a.unsettled)) store_word(a.unsettled, 1);
    }
  }
}

// Once `rows` are sorted: whether each differs from the one before.
PER_TASK mark_starts(constant Args& a, Task task) {
  uint followers[BATCH_ROWS];
  for (Index base = share_start(task, a.length), end = share_end(task, a.length); base < end; base += BATCH_ROWS) {
    const Index to = min(base + BATCH_ROWS, end);
    __builtin_memset(a.starts + base, 1, to - base);
    for (uint n = 0, count = find_followers(a, base, to, followers); n < count; n++) {
      a.starts[followers[n]] = compare_rows(a, a.rows[followers[n] - 1], a.rows[followers[n]]) != 0;
    }
  }
}
