// Row functions that write to a place of their choosing. They are guarded, so a null writes nothing.

template <typename T>
inline bool op_store_at(device T* values, ulong place, T value) {
  values[place] = value;
  return true;
}

// The last row to name a place wins, whichever thread comes first. Zero is for a place that no row names.
inline bool op_claim(device atomic_uint* claims, ulong place, ulong places, uint row) {
  if (place < places) fetch_max(claims + place, row + 1);
  return true;
}

inline bool op_mark(device atomic_uint* marks, uint place, bool wanted) {
  const uint bit = 1u << place % 32;
  if (wanted && !(load_word(marks + place / 32) & bit)) fetch_or(marks + place / 32, bit);
  return true;
}
