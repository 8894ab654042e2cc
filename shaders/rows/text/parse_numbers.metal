// Numbers from text, in Arrow's grammar: no spaces, no separators. Fault 1 is text that is not such a number.

#include "rows/numbers/decimal.metal"
#include "rows/numbers/digits.metal"

namespace digits {

// Above 9 for any other byte.
inline uint value_of_digit(uchar byte) { return uint(byte) - uint('0'); }

// Whether the text is, in either case, the `count` letters that are packed in a word, first letter lowest.
inline bool spells(Bytes text, ulong letters, uint count) {
  if (text.size != count) return false;
  for (uint i = 0; i < count; i++) {
    if (uchar(text.data[i] | 32) != uchar(letters >> 8 * i)) return false;
  }
  return true;
}

inline Bytes after(Bytes text, uint count) { return Bytes{text.data + count, text.size - count}; }
inline bool starts(Bytes text, uchar byte) { return text.size > 0 && text.data[0] == byte; }
inline Bytes without_sign(Bytes text) { return after(text, starts(text, '-') || starts(text, '+')); }

// Digits with an optional point and exponent, and no sign.
struct WrittenNumber {
  DigitShape shape;
  device const uchar* first;
  // How many digits come before a point that lies among them.
  uint before_point;
  bool valid;
};

inline uint digit_at(thread const WrittenNumber& x, ulong place) {
  return place < x.shape.count ? value_of_digit(x.first[place + ulong(place >= x.before_point)]) : 0;
}

// Far beyond any text's length, so a longer exponent can stop there.
constant long LARGEST_EXPONENT = 1l << 40;

inline WrittenNumber written_number(Bytes text) {
  WrittenNumber x = {DigitShape{0, 0, 0}, text.data, ~0u, false};
  bool past_point = false;
  uint at = 0;
  for (; at < text.size; at++) {
    const uint digit = value_of_digit(text.data[at]);
    if (digit > 9) {
      if (past_point || text.data[at] != '.') break;
      past_point = true;
      if (x.shape.count > 0) x.before_point = x.shape.count;
      continue;
    }
    x.valid = true;
    if (x.shape.count == 0) x.first = text.data + at;
    if (x.shape.count < LEAD_DIGITS) x.shape.lead = x.shape.lead * 10 + digit;
    const bool significant = x.shape.lead != 0;
    x.shape.count += uint(significant);
    x.shape.point += long(significant) - long(past_point);
  }
  if (at == text.size) return x;

  const Bytes rest = after(text, at + 1);
  const Bytes power = without_sign(rest);
  x.valid &= (text.data[at] | 32) == 'e' && power.size > 0;
  long exponent = 0;
  for (uint i = 0; i < power.size; i++) {
    x.valid &= value_of_digit(power.data[i]) <= 9;
    exponent = min(exponent * 10 + long(power.data[i] & 15), long(LARGEST_EXPONENT));
  }
  x.shape.point += starts(rest, '-') ? -exponent : exponent;
  return x;
}

// "nan", or as C allows it "nan(letters)".
inline bool spells_nan(Bytes text) {
  if (text.size < 3 || !spells(Bytes{text.data, 3}, 0x6e616eul, 3)) return false;
  if (text.size == 3) return true;
  for (uint i = 4; i + 1 < text.size; i++) {
    const uchar byte = text.data[i];
    if (value_of_digit(byte) > 9 && uint(byte | 32) - uint('a') > 25 && byte != '_') return false;
  }
  return text.data[3] == '(' && text.data[text.size - 1] == ')';
}

// After "0x". It gives the type's bits, so "0xff" is -1 as an int8.
template <typename T>
inline T hexadecimal(Bytes text, thread uint& fault) {
  fault = text.size > 2 * sizeof(T);
  ulong bits = 0;
  for (uint i = 0; i < text.size; i++) {
    const uint digit = value_of_digit(text.data[i]);
    const uint letter = uint(text.data[i] | 32) - uint('a');
    fault |= uint(digit > 9 && letter > 5);
    bits = bits << 4 | (digit <= 9 ? digit : letter + 10);
  }
  return T(bits);
}

}  // namespace digits

inline bool op_parse_bool(Bytes text, thread uint& fault) {
  const bool is_true = digits::spells(text, 0x65757274ul, 4) || (text.size == 1 && text.data[0] == '1');
  fault = !is_true && !digits::spells(text, 0x65736c6166ul, 5) && !(text.size == 1 && text.data[0] == '0');
  return is_true;
}

template <typename T>
inline T op_parse_integer(Bytes text, thread uint& fault) {
  if (text.size > 2 && text.data[0] == '0' && (text.data[1] | 32) == 'x') {
    return digits::hexadecimal<T>(digits::after(text, 2), fault);
  }
  const bool negative = IntegerLimits<T>::is_signed() && digits::starts(text, '-');
  bool bad = text.size == uint(negative);
  ulong size = 0;
  for (uint i = negative; i < text.size; i++) {
    const uint digit = digits::value_of_digit(text.data[i]);
    bad |= (digit > 9) | (size > ~0ul / 10);
    size = size * 10 + digit;
    bad |= size < digit;
  }
  fault = bad | (size > ulong(IntegerLimits<T>::highest()) + ulong(negative));
  return T(negative ? 0 - size : size);
}

template <typename T>
inline T op_parse_float(Bytes text, device const Wide<2>* tens, thread uint& fault) {
  const Bytes body = digits::without_sign(text);
  const digits::WrittenNumber number = digits::written_number(body);
  ulong bits = float_infinity_bits<T>();
  if (number.valid) {
    bits = digits::nearest_to<T>(number, tens);
  } else if (digits::spells_nan(body)) {
    bits |= 1ul << (FloatFormat<T>::FRACTION - 1);
  } else {
    fault = !digits::spells(body, 0x666e69ul, 3) && !digits::spells(body, 0x7974696e69666e69ul, 8);
  }
  return FloatFormat<T>::from_bits(bits | (digits::starts(text, '-') ? float_sign_mask<T>() : 0ul));
}

// Fault 2 is too many digits before the point, and fault 3 too many after it.
template <typename To, uint N>
inline To op_parse_decimal(Bytes text, long precision, long scale, bool may_truncate, thread uint& fault) {
  const digits::WrittenNumber number = digits::written_number(digits::without_sign(text));
  const digits::Cut<N> cut = digits::cut_to<N>(number, precision, scale);
  const bool loses = !may_truncate && (cut.first_dropped != 0 || cut.more_dropped);
  fault = !number.valid ? 1 : cut.too_large ? 2 : loses ? 3 : 0;
  return Resized<To>::of(wide_negated_if(digits::starts(text, '-'), cut.size));
}
