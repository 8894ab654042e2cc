// Rows whose sorted words tie, compared on their whole keys, which are the program's outputs. A thread takes a row.

#include "rows/keys/order.metal"

struct Args {
  // One of the two.
  device const uint* narrow_words;
  device const ulong* wide_words;
  device const uint* rows;
  device uint* settled;
  // A bit for each row of a long run that belongs before the last one, and a word that says whether any does.
  device atomic_uint* misplaced;
  device atomic_uint* unsettled;
  device uchar* starts;
  uint length;
};

inline ulong word_at(constant Args& a, Index i) { return a.narrow_words ? a.narrow_words[i] : a.wide_words[i]; }

inline int compare_rows(Row x, Row y) {
  EACH_OUTPUT(COMPARE_OUTPUT)
  return 0;
}

// The row's place is the number of rows of its run that belong before it.
inline void settle_short(constant Args& a, Index i, Index start, ulong word) {
  const Row own = row_at(a, a.rows[i]);
  Index place = start;
  for (Index j = start; j < a.length && word_at(a, j) == word; j++) {
    if (j != i && compare_rows(row_at(a, a.rows[j]), own) < int(j < i)) place++;
  }
  a.settled[place] = a.rows[i];
}

// Short runs are sorted here. Long ones are only checked, since most hold equal keys.
PER_ITEM settle_ties(constant Args& a, Index i) {
  const uint row = a.rows[i];
  const ulong word = word_at(a, i);
  const Index left = a.length - 1 - i;
  const bool follows = (i > 0) & (word_at(a, i - Index(i > 0)) == word);
  const bool leads = (left > 0) & (word_at(a, i + Index(left > 0)) == word);
  if ((follows || leads) && !(i >= SHORT_RUN && word_at(a, i - SHORT_RUN) == word)) {
    Index start = i;
    while (start > 0 && word_at(a, start - 1) == word) start--;
    if (a.length - start <= SHORT_RUN || word_at(a, start + SHORT_RUN) != word) return settle_short(a, i, start, word);
  }
  a.settled[i] = row;
  if (!follows || compare_rows(row_at(a, a.rows[i - 1]), row_at(a, row)) <= 0) return;
  fetch_or(a.misplaced + i / 32, 1u << i % 32);
  if (!load_word(a.unsettled)) store_word(a.unsettled, 1);
}

// Once `rows` are sorted: whether each differs from the one before.
PER_ITEM mark_starts(constant Args& a, Index i) {
  a.starts[i] =
      i == 0 || word_at(a, i) != word_at(a, i - 1) || compare_rows(row_at(a, a.rows[i - 1]), row_at(a, a.rows[i])) != 0;
}
