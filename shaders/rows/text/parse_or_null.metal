// The casts from text, in forms that give null in place of a fault.

#include "rows/text/parse_numbers.metal"
#include "rows/time/iso_text.metal"

inline Maybe<bool> op_parse_bool_or_null(Bytes text) {
  uint fault = 0;
  const bool value = op_parse_bool(text, fault);
  return maybe<bool>(value, fault == 0);
}

template <typename T>
inline Maybe<T> op_parse_integer_or_null(Bytes text) {
  uint fault = 0;
  const T value = op_parse_integer<T>(text, fault);
  return maybe<T>(value, fault == 0);
}

template <typename T>
inline Maybe<T> op_parse_float_or_null(Bytes text, device const Wide<2>* tens) {
  uint fault = 0;
  const T value = op_parse_float<T>(text, tens, fault);
  return maybe<T>(value, fault == 0);
}

template <typename To, uint N>
inline Maybe<To> op_parse_decimal_or_null(Bytes text, long precision, long scale, bool may_truncate) {
  uint fault = 0;
  const To value = op_parse_decimal<To, N>(text, precision, scale, may_truncate, fault);
  return maybe<To>(value, fault == 0);
}

template <typename To, long DAY>
inline Maybe<To> op_parse_date_or_null(Bytes text) {
  uint fault = 0;
  const To value = op_parse_date<To, DAY>(text, fault);
  return maybe<To>(value, fault == 0);
}

template <uint DECIMALS>
inline Maybe<long> op_parse_timestamp_or_null(Bytes text, bool zoned) {
  uint fault = 0;
  const long value = op_parse_timestamp<DECIMALS>(text, zoned, fault);
  return maybe<long>(value, fault == 0);
}
