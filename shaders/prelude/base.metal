// What every module may use, on every device. It follows the device's own prelude.

// The marks of a function that can be launched; see Entry in src/device/device.ts.
#define PER_ITEM inline void
#define PER_THREAD inline void
#define PER_TASK inline void

enum : uint {
  GROUP_SIZE = 256,
  LANES = 32,
  SIMDS = GROUP_SIZE / LANES,
  // No row has this number, since a column has at most 2^32 - 1.
  NO_ROW = 0xffffffffu,
};

// A thread of a GPU form. `local` is its place in the threadgroup, and equals simd * LANES + lane.
struct Thread {
  uint group;
  uint groups;
  uint local;
  uint simd;
  uint lane;
};

inline Thread thread_at(uint group, uint groups, uint local) {
  return Thread{group, groups, local, local / LANES, local % LANES};
}

// What the word holds, or held earlier in the launch: a GPU may answer from its nearest cache, where `load_word` makes
// all threads queue at one address. An atomic change by this thread is always seen.
#ifndef HAS_PEEK_WORD
inline uint peek_word(device const atomic_uint* at) { return load_word(at); }
#endif

// One buffer of a list that is passed as a single argument.
struct Piece {
  device const uchar* data;
  ulong size;
};

template <typename T>
inline T zero() {
  return T{};
}
