// Dates and times to and from ISO 8601 text, in the forms that Arrow's casts use. DECIMALS is that of the unit: 0 for
// seconds, up to 9 for nanoseconds.

#include "rows/time/calendar.metal"
#include "rows/numbers/cast.metal"
#include "rows/text/parse_numbers.metal"
#include "rows/text/print_numbers.metal"

namespace iso {

template <uint DECIMALS>
struct Day {
  enum : long { TICKS = 86400l * (DECIMALS == 0 ? 1 : DECIMALS == 3 ? 1000 : DECIMALS == 6 ? 1000000 : 1000000000) };
};

// Arrow writes the years -32767 to 32767.
inline bool is_printable_day(long days) { return days >= -12687428 && days <= 11248737; }

// Inlined beside a date's year, its number crashes NVRTC 12.9 when that compiles for compute capability 12.0.
template <typename Sink>
NO_INLINE Sink with_out_of_range(Sink out, long value) {
  // "<value out of range: "
  digits::put_letters(out, 0x6f2065756c61763cul);
  digits::put_letters(out, 0x617220666f207475ul);
  digits::put_letters(out, 0x203a65676eul);
  digits::put_integer(out, value);
  put(out, uchar('>'));
  return out;
}

template <typename Sink>
inline void put_out_of_range(thread Sink& out, long value) {
  out = with_out_of_range(out, value);
}

template <typename Sink>
inline void put_field(thread Sink& out, uchar before, ulong value, uint count = 2) {
  put(out, before);
  digits::put_digits(out, value, count);
}

template <typename Sink>
inline void put_date(thread Sink& out, long days) {
  const CivilDate date = civil_from_days(days);
  digits::put_integer(out, date.year, 4);
  put_field(out, '-', date.month);
  put_field(out, '-', date.day);
}

template <uint DECIMALS, typename Sink>
inline void put_time(thread Sink& out, ulong ticks) {
  const ulong seconds = ticks / digits::POWERS[DECIMALS];
  digits::put_digits(out, seconds / 3600, 2);
  put_field(out, ':', seconds / 60 % 60);
  put_field(out, ':', seconds % 60);
  if (DECIMALS > 0) put_field(out, '.', ticks, DECIMALS);
}

// False if it is out of range.
template <uint DECIMALS, typename Sink>
inline bool put_timestamp(thread Sink& out, long ticks, long offset) {
  const long days = op_whole_days<Day<DECIMALS>::TICKS>(ticks, offset);
  if (!is_printable_day(days)) {
    put_out_of_range(out, ticks);
    return false;
  }
  put_date(out, days);
  put(out, uchar(' '));
  put_time<DECIMALS>(out, ulong(op_ticks_of_day<Day<DECIMALS>::TICKS>(ticks, offset)));
  return true;
}

struct Reader {
  Bytes rest;
  bool bad;
};

inline bool skips(thread Reader& in, uchar byte) {
  const bool found = digits::starts(in.rest, byte);
  in.rest = digits::after(in.rest, found);
  return found;
}

inline bool is_at_digit(Reader in) { return in.rest.size > 0 && digits::value_of_digit(in.rest.data[0]) <= 9; }

// Exactly `count` digits, whose value is below `limit`.
inline uint read_field(thread Reader& in, uint count, uint limit) {
  uint value = 0;
  for (; count > 0 && is_at_digit(in); count--) {
    value = value * 10 + digits::value_of_digit(in.rest.data[0]);
    in.rest = digits::after(in.rest, 1);
  }
  in.bad |= count > 0 || value >= limit;
  return value;
}

inline long read_date(thread Reader& in) {
  CivilDate date;
  date.year = read_field(in, 4, 10000);
  in.bad |= !skips(in, '-');
  date.month = read_field(in, 2, 13);
  in.bad |= !skips(in, '-');
  date.day = read_field(in, 2, 32);
  const long days = days_from_civil(date);
  in.bad |= date.month == 0 || civil_from_days(days).day != date.day;
  return days;
}

// hh, hh:mm, hh:mm:ss or hh:mm:ss.fff, in ticks.
template <uint DECIMALS>
inline long read_time(thread Reader& in) {
  const long second = long(digits::POWERS[DECIMALS]);
  long ticks = read_field(in, 2, 24) * 3600 * second;
  if (!skips(in, ':')) return ticks;
  ticks += read_field(in, 2, 60) * 60 * second;
  if (!skips(in, ':')) return ticks;
  ticks += read_field(in, 2, 60) * second;
  if (!skips(in, '.')) return ticks;
  in.bad |= DECIMALS == 0 || !is_at_digit(in);
  for (long place = second / 10; place > 0 && is_at_digit(in); place /= 10) ticks += read_field(in, 1, 10) * place;
  return ticks;
}

// Z, +hh, +hhmm or +hh:mm, in seconds.
inline long read_offset(thread Reader& in) {
  if (skips(in, 'Z')) return 0;
  const bool behind = skips(in, '-');
  in.bad |= !behind && !skips(in, '+');
  long seconds = read_field(in, 2, 24) * 3600;
  if (skips(in, ':') || in.rest.size > 0) seconds += read_field(in, 2, 60) * 60;
  return behind ? -seconds : seconds;
}

}  // namespace iso

template <long DAY, typename T, typename Sink>
inline void op_print_date(T ticks, thread Sink& out) {
  if (!iso::is_printable_day(ticks / DAY)) return iso::put_out_of_range(out, ticks);
  iso::put_date(out, ticks / DAY);
}

template <uint DECIMALS, typename T, typename Sink>
inline void op_print_time(T ticks, thread Sink& out) {
  if (ulong(long(ticks)) >= ulong(iso::Day<DECIMALS>::TICKS)) return iso::put_out_of_range(out, ticks);
  iso::put_time<DECIMALS>(out, ulong(ticks));
}

template <uint DECIMALS, typename Sink>
inline void op_print_timestamp(long ticks, thread Sink& out) {
  iso::put_timestamp<DECIMALS>(out, ticks, 0);
}

// `offset` is in seconds.
template <uint DECIMALS, typename Offset, typename Sink>
inline void op_print_zoned(long ticks, Offset offset, bool is_utc, thread Sink& out) {
  if (!iso::put_timestamp<DECIMALS>(out, ticks, offset)) return;
  if (is_utc) return put(out, uchar('Z'));
  const ulong minutes = size_of_integer(offset) / 60;
  iso::put_field(out, offset < 0 ? '-' : '+', minutes / 60 * 100 + minutes % 60, 4);
}

template <typename To, long DAY>
inline To op_parse_date(Bytes text, thread uint& fault) {
  iso::Reader in = {text, false};
  const long days = iso::read_date(in);
  fault = in.bad || in.rest.size > 0;
  return To(days * DAY);
}

// Fault 2 is an offset where none belongs, or none where one does.
template <uint DECIMALS>
inline long op_parse_timestamp(Bytes text, bool zoned, thread uint& fault) {
  const long second = long(digits::POWERS[DECIMALS]);
  iso::Reader in = {text, false};
  const long days = iso::read_date(in);
  long ticks = 0;
  bool has_offset = false;
  if (iso::skips(in, 'T') || iso::skips(in, ' ')) {
    ticks = iso::read_time<DECIMALS>(in);
    has_offset = in.rest.size > 0;
    if (has_offset) ticks -= iso::read_offset(in) * second;
  }
  const Wide<2> total = to_wide<2>(days * 86400) * to_wide<2>(second) + to_wide<2>(ticks);
  const long result = long(total.word[0]);
  fault = in.bad || in.rest.size > 0 || to_wide<2>(result) != total ? 1 : has_offset != zoned ? 2 : 0;
  return result;
}
