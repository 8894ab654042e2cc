// What a row contributes to its group. A group's state is some 64-bit cells that start at zero and are only added to
// or raised, so the order of rows cannot matter.

struct AddTerm {
  uint cell;
  ulong value;
};

struct MaxTerm {
  uint cell;
  ulong value;
};

// A 128-bit integer, for a pair of cells.
struct PairTerm {
  uint cell;
  ulong low;
  ulong high;
};

enum : uint { NOT_FINITE = 2047 };

template <typename T>
inline AddTerm op_add_term(T x, uint cell) {
  return AddTerm{cell, ulong(x)};
}

// `flip` turns the wanted order into that of unsigned numbers.
template <typename T>
inline MaxTerm op_max_term(T x, uint cell, ulong flip) {
  return MaxTerm{cell, ulong(x) ^ flip};
}

// The biased exponent, which for subnormals is that of the smallest normal number.
inline ulong exponent_of(f64 x) { return max(f64_bits(x) << 1 >> 53, 1ul); }

inline bool has_digits(f64 x) { return (f64_bits(x) << 1) - 1 < (0x7fful << 53) - 1; }

// The three folds that find which exponents a sum must make room for.
inline ulong op_lowest_exponent(f64 x) { return has_digits(x) ? exponent_of(x) : ulong(NOT_FINITE); }
inline ulong op_highest_exponent(f64 x) { return has_digits(x) ? exponent_of(x) : 0ul; }
inline ulong op_is_not_finite(f64 x) { return (exponent_of(x) + 1) >> 11; }

// A float, exactly, as an integer for one of some bins. Each bin is a pair of cells and takes `width` exponents, the
// first from `lowest` on. `inverse` is 2^20 / width, rounded up. One more pair counts what is not finite: +infinity
// in its low cell, -infinity in its high cell, and NaN in both.
inline PairTerm op_float_term(f64 x, uint first_cell, uint lowest, uint width, uint inverse, uint special_cell) {
  const ulong bits = f64_bits(x);
  const ulong negative = bits >> 63;
  // In 32 bits, where AVX2 has a maximum and twice the lanes.
  const uint biased = uint(bits >> 32) << 1 >> 21;
  const ulong magnitude = (bits << 1 >> 1) - (ulong(max(biased, 1u) - 1) << 52);
  const long significand = long((magnitude ^ -negative) + negative);
  const uint place = max(biased, lowest) - lowest;
  const uint bin = place * inverse >> 20;
  const ulong shift = (place - bin * width) & 63;
  const bool special = biased == NOT_FINITE;
  const ulong nan = ulong(bits << 12 != 0);
  return PairTerm{special ? special_cell : first_cell + 2 * bin,
                  special ? nan | (negative ^ 1) : ulong(significand) << shift,
                  special ? nan | negative : ulong(significand >> 1 >> (63 - shift))};
}

template <typename T>
inline T op_read_cell(device const ulong* cells, uint group, uint stride, uint cell, ulong flip) {
  return T(cells[ulong(group) * stride + cell] ^ flip);
}
