// What templates need to know of an integer type.

template <typename T>
struct IntegerLimits {
  static bool is_signed() { return T(-1) < T(0); }
  // Without the sign.
  static uint bits() { return uint(sizeof(T)) * 8 - uint(is_signed()); }
  static T highest() { return T(~0ul >> (64 - bits())); }
  static T lowest() { return T(~highest()); }
};

// The absolute value, which fits whatever the type.
template <typename T>
inline ulong size_of_integer(T x) {
  return x < T(0) ? 0 - ulong(x) : ulong(x);
}

template <typename To, typename From>
inline bool integer_fits(From x) {
  return (From(To(x)) == x) & ((To(x) < To(0)) == (x < From(0)));
}
