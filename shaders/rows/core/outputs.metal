// Booleans are stored as bits and all else as values. C++14 has no `if constexpr`, so a map names both ways, and
// these overloads give the one that it does not take a meaning.

template <typename T>
inline void store_value(device T* values, Index row, T value) {
  values[row] = value;
}
inline void store_value(device uint*, Index, bool) {}

inline void store_bits(device uint* words, Index word, uint bits) { words[word] = bits; }
template <typename T>
inline void store_bits(device T*, Index, uint) {}

inline bool is_set(bool x) { return x; }
template <typename T>
inline bool is_set(T) {
  return false;
}
