// The high half of a product, from products of 32 bits. Metal's own mulhi has crashed Apple's compiler.

inline uint mulhi(uint x, uint y) { return uint(ulong(x) * ulong(y) >> 32); }

inline ulong mulhi(ulong x, ulong y) {
  const ulong x_low = uint(x), x_high = x >> 32, y_low = uint(y), y_high = y >> 32;
  const ulong inner = x_high * y_low + (x_low * y_low >> 32);
  const ulong other = x_low * y_high + uint(inner);
  return x_high * y_high + (inner >> 32) + (other >> 32);
}

// A negative factor is 2^64 too large as an unsigned number, which adds the other factor to the high half.
inline long mulhi(long x, long y) {
  return long(mulhi(ulong(x), ulong(y)) - (x < 0 ? ulong(y) : 0ul) - (y < 0 ? ulong(x) : 0ul));
}
