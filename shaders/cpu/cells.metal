// The copies that the threads of a grouped accumulate keep of its cells.

template <typename Args>
inline ulong* copy_of(constant Args& a, uint copy) {
  return a.cells + (copy ? a.copy_start + (copy - 1) * a.copy_cells : 0);
}

inline void add_pair(ulong* pair, ulong low, ulong high) {
  typedef unsigned __int128 Pair __attribute__((aligned(8)));
  *reinterpret_cast<Pair*>(pair) += Pair(high) << 64 | low;
}
