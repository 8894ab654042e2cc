// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). A row's number is the counter and the seed is the key, so a
// value depends on nothing else.

#include "rows/core/floats.metal"

inline f64 op_random(uint row, ulong seed) {
  uint a = row;
  uint b = 0;
  uint c = 0;
  uint d = 0;
  for (uint step = 0; step < 10; step++) {
    const ulong first = ulong(a) * 0xd2511f53ul;
    const ulong second = ulong(c) * 0xcd9e8d57ul;
    a = uint(second >> 32) ^ b ^ (uint(seed) + step * 0x9e3779b9u);
    b = uint(second);
    c = uint(first >> 32) ^ d ^ (uint(seed >> 32) + step * 0xbb67ae85u);
    d = uint(first);
  }
  return convert<f64>(long((ulong(a) << 32 | b) >> 11)) * f64_power_of_two(-53);
}
