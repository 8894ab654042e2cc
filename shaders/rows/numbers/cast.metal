// Casts between integers, floats and units of time.

#include "rows/core/floats.metal"
#include "rows/core/integers.metal"

// An integer that the new type may not hold exactly. The limits lie within the old type's.
template <typename To, typename From>
inline To op_cast_in_range(From x, long lowest, ulong highest, thread uint& fault) {
  fault = (x < From(lowest)) | (x > From(highest));
  return convert<To>(x);
}

// 2^bits, the first number above the integer type's range.
template <typename Integer, typename Float>
inline Float float_above() {
  return convert<Float>(f64_power_of_two(IntegerLimits<Integer>::bits()));
}

// Drops the fraction. What lies outside the range gives its nearer end, and NaN gives 0.
template <typename To, typename From>
inline To op_cast_saturating(From x) {
  const bool above = x >= float_above<To, From>();
  const bool below = x < convert<From>(IntegerLimits<To>::lowest());
  const To inside = convert<To>(above | below | float_is_nan(x) ? zero<From>() : x);
  return above ? IntegerLimits<To>::highest() : below ? IntegerLimits<To>::lowest() : inside;
}

template <typename To, typename From>
inline To op_cast_whole(From x, thread uint& fault) {
  const bool inside = (x < float_above<To, From>()) & (x >= convert<From>(IntegerLimits<To>::lowest()));
  const To whole = convert<To>(inside ? x : zero<From>());
  fault = convert<From>(whole) != x;
  return whole;
}

inline float op_from_float16(ushort x) {
  const uint size = x & 0x7fffu;
  // A subnormal float16 is a normal float32, so no device flushes it.
  const uint subnormal = as_type<uint>(float(int(size)) * (1.0f / 16777216.0f));
  const uint bits = size < 0x400u ? subnormal : (size << 13) + (size < 0x7c00u ? 112u << 23 : 224u << 23);
  return as_type<float>(uint(x & 0x8000u) << 16 | bits);
}

// Rounded once, whether it comes from a float32 or a float64.
template <typename From>
inline ushort op_to_float16(From x) {
  const BinaryNumber exact = binary_number<From>(float_size_bits(x));
  // What has no leading bit in its place is far too small for a float16.
  const int shift = 63 - FloatFormat<From>::FRACTION;
  const ulong size = nearest_float_bits<ushort>(BinaryNumber{exact.significand << shift, exact.exponent - shift});
  return ushort((float_has_sign(x) ? 0x8000ul : 0ul) | (float_is_nan(x) ? 0x7e00ul : size));
}

// Factors are template arguments, so that no device has to divide.
template <typename To, long FACTOR, typename From>
inline To op_to_finer_unit(From x) {
  return To(ulong(long(x)) * ulong(FACTOR));
}

template <typename To, long FACTOR, typename From>
inline To op_to_finer_unit_checked(From x, thread uint& fault) {
  fault = (long(x) > IntegerLimits<To>::highest() / FACTOR) | (long(x) < IntegerLimits<To>::lowest() / FACTOR);
  return op_to_finer_unit<To, FACTOR>(x);
}

template <typename To, long FACTOR, typename From>
inline To op_to_coarser_unit(From x) {
  return To(long(x) / FACTOR);
}

template <typename To, long FACTOR, typename From>
inline To op_to_coarser_unit_checked(From x, thread uint& fault) {
  fault = (long(x) % FACTOR != 0) | !integer_fits<To>(long(x) / FACTOR);
  return op_to_coarser_unit<To, FACTOR>(x);
}

// The local time of day, two days ahead so that it is positive whatever the offset, which is in seconds.
template <long DAY>
inline long ticks_in_days_ahead(long ticks, long offset) {
  return ticks % DAY + offset * (DAY / 86400) + 2 * DAY;
}

template <long DAY>
inline long op_whole_days(long ticks, long offset) {
  return ticks / DAY + ticks_in_days_ahead<DAY>(ticks, offset) / DAY - 2;
}

template <long DAY>
inline long op_ticks_of_day(long ticks, long offset) {
  return ticks_in_days_ahead<DAY>(ticks, offset) % DAY;
}
