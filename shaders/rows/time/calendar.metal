// The proleptic Gregorian calendar. Years are counted from March in eras of 400, which puts each leap day last.

struct CivilDate {
  long year;
  uint month;
  uint day;
};

enum : uint { DAYS_IN_ERA = 146097, DAYS_FROM_ERA_TO_EPOCH = 719468 };

struct Floored {
  long quotient;
  long remainder;
};

#if defined(COLD) && (defined(__AVX2__) || defined(__aarch64__))
#define DIVIDES_IN_FLOATS

// The integer nearest to x * scale, which must be under 2^51.
inline long scaled_to_nearest(long x, double scale) {
#if defined(__AVX512DQ__) || defined(__aarch64__)
  return long(f64_rint(double(x) * scale));
#else
  // AVX2 cannot convert 64-bit integers, but each half can be made the low bits of a float.
  const double high = f64_from_bits(ulong(x) >> 32 ^ 0x4530000080000000ul) - f64_from_bits(0x4530000080100000ul);
  const double whole = high + f64_from_bits(uint(x) | 0x4330000000000000ul);
  return long(f64_bits(whole * scale + f64_from_bits(0x4338000000000000ul)) - 0x4338000000000000ul);
#endif
}
#endif

// Rounds down.
template <long DIVISOR>
inline Floored divided_by(long x) {
#ifdef DIVIDES_IN_FLOATS
  // Vectors have no 64-bit division. For a large divisor, the nearest quotient in floating point is right or one above.
  if (DIVISOR >= 1 << 16) {
    const long guess = scaled_to_nearest(x, 1.0 / DIVISOR);
    const long rest = long(ulong(x) - ulong(guess) * DIVISOR);
    const long under = rest >> 63;
    return Floored{guess + under, rest + (under & DIVISOR)};
  }
#endif
  const long rest = x % DIVISOR;
  return Floored{x / DIVISOR - long(rest < 0), rest + (rest < 0 ? DIVISOR : 0)};
}

// For days since 1970-01-01.
inline CivilDate civil_from_days(long days) {
  const Floored eras = divided_by<DAYS_IN_ERA>(days + long(DAYS_FROM_ERA_TO_EPOCH));
  // In quarter days, centuries and years have whole lengths (Neri and Schneider).
  const uint quarters = 4 * uint(eras.remainder) + 3;
  const uint in_century = quarters % DAYS_IN_ERA | 3;
  const uint year = quarters / DAYS_IN_ERA * 100 + in_century / 1461;
  const uint in_year = in_century % 1461 / 4;
  const uint month = (535 * in_year + 333) >> 14;
  return CivilDate{eras.quotient * 400 + long(year + uint(in_year >= 306)), month < 10 ? month + 3 : month - 9,
                   in_year - ((979 * month + 15) >> 5) + 1};
}

// A day past the month's end runs on into the next month.
inline long days_from_civil(CivilDate date) {
  const long since = date.year - long(date.month <= 2);
  const long era = (since - (since < 0 ? 399 : 0)) / 400;
  const uint year = uint(since - era * 400);
  const uint in_year = (153 * (date.month > 2 ? date.month - 3 : date.month + 9) + 2) / 5 + date.day - 1;
  return era * long(DAYS_IN_ERA) + long(365 * year + year / 4 - year / 100 + in_year) - long(DAYS_FROM_ERA_TO_EPOCH);
}
