// strftime and strptime. A format arrives compiled, as a list of steps; see time-format.ts.

#include "rows/time/clock.metal"
#include "rows/text/unicode.metal"

namespace time_text {

// clang-format off
enum : uint {
  LITERAL, SPACE, YEAR, CENTURY, SHORT_YEAR, ISO_YEAR, SHORT_ISO_YEAR, MONTH, DAY, DAY_OF_YEAR, HOUR, HALF_DAY_HOUR,
  MINUTE, SECOND, FRACTION, WEEKDAY_FROM_SUNDAY, ISO_WEEKDAY, ISO_WEEK, SUNDAY_WEEK, MONDAY_WEEK, WEEKDAY_NAME,
  MONTH_NAME, AM_OR_PM, OFFSET, ABBREVIATION, EPOCH_SECONDS,
};
// clang-format on

// For a literal, `width` is the byte. For a name it is how many letters to write, and 0 for all.
struct Step {
  uint what;
  uint width;
  // What a number is padded with, or what stands between an offset's hours and minutes.
  uint filler;
  // The range of a number that is read.
  uint lowest;
  uint highest;
};

inline Step step_at(device const uint* format, uint n) {
  device const uint* at = format + n * 5;
  return Step{at[0], at[1], at[2], at[3], at[4]};
}

// The days from Sunday, then the months, then AM and PM: ten bytes for each.
inline device const uchar* name_at(device const uchar* names, uint what, uint n) {
  return names + 10 * (n + (what == WEEKDAY_NAME ? 0 : what == MONTH_NAME ? 7 : 19));
}

// The two digits of a number below 100, the first in the low byte.
inline uint two_digits(uint value) { return 0x3030u + value / 10 + (value % 10 << 8); }

template <typename Sink>
inline void put_number(thread Sink& out, long value, uint width, uint filler) {
  if (width == 2 && ulong(value) < 100) {
    put(out, uchar(value < 10 ? filler : '0' + uint(value) / 10));
    return put(out, uchar('0' + uint(value) % 10));
  }
  if (value < 0) put(out, uchar('-'));
  ulong rest = value < 0 ? 0 - ulong(value) : ulong(value);
  uchar reversed[20];
  uint count = 0;
  for (; rest > 0 || count == 0; rest /= 10) reversed[count++] = uchar('0' + rest % 10);
  for (; width > count; width--) put(out, uchar(filler));
  while (count > 0) put(out, reversed[--count]);
}

inline long number_of(Step step, ClockTime t, CivilDate date) {
  const uint second = uint(t.nanoseconds / 1000000000);
  switch (step.what) {
    case YEAR:
      return date.year;
    case CENTURY:
      return floor_quotient(date.year, 100);
    case SHORT_YEAR:
      return max(date.year, -date.year) % 100;
    case ISO_YEAR:
      return op_week_year(t, 1);
    case SHORT_ISO_YEAR:
      return floor_remainder(op_week_year(t, 1), 100);
    case MONTH:
      return date.month;
    case MONTH_NAME:
      return date.month - 1;
    case DAY:
      return date.day;
    case DAY_OF_YEAR:
      return t.days - new_year_day(date.year) + 1;
    case HOUR:
      return second / 3600;
    case HALF_DAY_HOUR:
      return (second / 3600 + 11) % 12 + 1;
    case AM_OR_PM:
      return second / 43200;
    case MINUTE:
      return second / 60 % 60;
    case SECOND:
      return second % 60;
    case FRACTION:
      return uint(t.nanoseconds % 1000000000) / (step.width == 3 ? 1000000 : step.width == 6 ? 1000 : 1);
    case ISO_WEEKDAY:
      return days_into_week(t.days, 1) + 1;
    case ISO_WEEK:
      return op_week(t, 1, 3, false);
    case SUNDAY_WEEK:
      return op_week(t, 7, 0, true);
    case MONDAY_WEEK:
      return op_week(t, 1, 0, true);
    default:
      return days_into_week(t.days, 7);
  }
}

struct Cursor {
  Bytes text;
  uint at;
  bool bad;
};

// Past the end there are zeros.
inline uint peek(thread const Cursor& in, uint ahead = 0) {
  return in.text.size - in.at > ahead ? in.text.data[in.at + ahead] : 0;
}
inline bool at_digit(thread const Cursor& in) { return peek(in) - '0' < 10; }
inline bool at_space(thread const Cursor& in) { return peek(in) == ' ' || peek(in) - '\t' < 5; }

inline void skip_spaces(thread Cursor& in) {
  while (at_space(in)) in.at++;
}

// As C does it: it stops early where another digit would pass the highest value.
inline uint read_number(thread Cursor& in, Step step) {
  skip_spaces(in);
  in.bad |= !at_digit(in);
  uint value = 0;
  for (uint digits = 0; digits < step.width && value * 10 <= step.highest && at_digit(in); digits++, in.at++) {
    value = value * 10 + (peek(in) - '0');
  }
  in.bad |= value < step.lowest || value > step.highest;
  return value;
}

// A whole name or its first three letters, in either case.
inline uint read_name(thread Cursor& in, device const uchar* names, uint what) {
  for (uint n = 0; n < (what == WEEKDAY_NAME ? 7u : what == MONTH_NAME ? 12u : 2u); n++) {
    device const uchar* name = name_at(names, what, n);
    uint same = 0;
    while (name[same] != 0 && (peek(in, same) | 32) == (name[same] | 32u)) same++;
    if (name[same] != 0 && same < 3) continue;
    in.at += name[same] == 0 ? same : 3;
    return n;
  }
  in.bad = true;
  return 0;
}

// Z, +hh, +hhmm or +hh:mm, in seconds.
inline long read_offset(thread Cursor& in) {
  skip_spaces(in);
  const uint sign = peek(in);
  in.bad |= sign != 'Z' && sign != '+' && sign != '-';
  if (in.bad) return 0;
  in.at++;
  if (sign == 'Z') return 0;
  uint value = 0;
  uint digits = 0;
  for (; digits < 4 && at_digit(in); digits++) {
    value = value * 10 + (peek(in) - '0');
    in.at += digits == 1 && peek(in, 1) == ':' ? 2 : 1;
  }
  if (digits == 2) value *= 100;
  in.bad |= (digits != 2 && digits != 4) || value % 100 >= 60;
  return (sign == '-' ? -60l : 60l) * long(value / 100 * 60 + value % 100);
}

// What a text has said so far. A negative number stands for nothing.
struct Fields {
  int year, century, short_year, month, day, day_of_year, week, week_start, weekday;
  uint hour, minute, second;
  bool half_day, afternoon;
  long shift;
};

inline void read_step(thread Cursor& in, Step step, device const uchar* names, thread Fields& f) {
  if (step.what == LITERAL) {
    in.bad |= in.at == in.text.size || peek(in) != step.width;
    in.at += !in.bad;
    return;
  }
  const uint value = step.highest > 0 ? read_number(in, step) : 0;
  switch (step.what) {
    case YEAR:
      f.year = int(value);
      f.short_year = -1;
      break;
    case CENTURY:
      f.century = int(value);
      break;
    case SHORT_YEAR:
      f.short_year = int(value);
      f.year = int(value) + (value >= 69 ? 1900 : 2000);
      break;
    case MONTH:
      f.month = int(value);
      break;
    case DAY:
      f.day = int(value);
      break;
    case DAY_OF_YEAR:
      f.day_of_year = int(value);
      break;
    case HOUR:
      f.hour = value;
      f.half_day = false;
      break;
    case HALF_DAY_HOUR:
      f.hour = value % 12;
      f.half_day = true;
      break;
    case MINUTE:
      f.minute = value;
      break;
    case SECOND:
      f.second = value;
      break;
    case WEEKDAY_FROM_SUNDAY:
    case ISO_WEEKDAY:
      f.weekday = int(value % 7);
      break;
    case SUNDAY_WEEK:
    case MONDAY_WEEK:
      f.week = int(value);
      f.week_start = step.what == SUNDAY_WEEK ? 7 : 1;
      break;
    case WEEKDAY_NAME:
      f.weekday = int(read_name(in, names, step.what));
      break;
    case MONTH_NAME:
      f.month = int(read_name(in, names, step.what)) + 1;
      break;
    case AM_OR_PM:
      f.afternoon = read_name(in, names, step.what) == 1;
      break;
    case OFFSET:
      f.shift -= read_offset(in);
      break;
    case SPACE:
      skip_spaces(in);
      break;
    case ABBREVIATION:
      for (skip_spaces(in); peek(in) != 0 && !at_space(in);) in.at++;
      break;
    case EPOCH_SECONDS: {
      long seconds = 0;
      in.bad |= !at_digit(in);
      for (; at_digit(in) && seconds < 1l << 56; in.at++) seconds = seconds * 10 + (peek(in) - '0');
      f.year = 1970;
      f.shift += seconds;
      break;
    }
    default:
      break;
  }
}

inline long year_of(thread const Fields& f) { return f.century >= 0 ? f.century * 100 + max(f.short_year, 0) : f.year; }

inline uint days_in_month(long year, uint month) {
  return 28 + (0x3bbeeccu >> 2 * month & 3) + uint((month == 2) & is_leap(year));
}

inline long days_of(thread const Fields& f) {
  const long year = year_of(f);
  if (f.month < 0 && f.day < 0 && f.day_of_year >= 0) return new_year_day(year) + f.day_of_year - 1;
  if (f.month < 0 && f.day < 0 && f.week >= 0 && f.weekday >= 0) {
    const long first_week = pivot_day(new_year_day(year) + 6, f.week_start, 0);
    return first_week + (f.week - 1) * 7 + (f.weekday + 7 - f.week_start) % 7;
  }
  return days_from_civil(CivilDate{year, uint(max(f.month, 1)), uint(max(f.day, 1))});
}

// A format of literals and of %Y %m %d %H %M %S, each once at most, also comes as a form to fill in: where each of
// those starts or else FORM_BYTES, the size, the text with zeros for digits, and a mask of the digits.
enum : uint { FORM_BYTES = 32, FORM_SIZE = 6, FORM_TEXT = 8, FORM_DIGITS = 16 };

inline ulong form_word(device const uint* form, uint part, uint n) {
  return form[part + 2 * n] | ulong(form[part + 2 * n + 1]) << 32;
}

inline void fill_form(thread Measurer& out, device const uint* form, ClockTime) { out.size += form[FORM_SIZE]; }

inline void fill_form(thread Writer& out, device const uint* form, ClockTime t) {
  const CivilDate date = civil_from_days(t.days);
  device uchar* text = out.at;
  put(out, Bytes{reinterpret_cast<device const uchar*>(form + FORM_TEXT), form[FORM_SIZE]});
  const uint second = uint(ulong(t.nanoseconds) / 1000000000);
  if (form[0] < FORM_BYTES) {
    store_four(text + form[0], two_digits(uint(date.year) / 100) | two_digits(uint(date.year) % 100) << 16);
  }
  const uint parts[5] = {date.month, date.day, second / 3600, second / 60 % 60, second % 60};
  for (uint n = 0; n < 5; n++) {
    const uint place = form[n + 1];
    if (place == FORM_BYTES) continue;
    text[place] = uchar(two_digits(parts[n]));
    text[place + 1] = uchar(two_digits(parts[n]) >> 8);
  }
}

inline uint form_field(Bytes given, uint place, uint absent) {
  return place < FORM_BYTES ? given.data[place] * 10u + given.data[place + 1] - 11 * '0' : absent;
}

// False unless the text is the form, filled in with numbers in their ranges. The steps may still read it.
inline bool read_form(Bytes given, device const uint* form, thread Fields& f) {
  if (given.size != form[FORM_SIZE] || given.size == 0) return false;
  ulong wrong = 0;
  for (uint n = 0; n * 8 < given.size; n++) {
    const ulong word = text::word_at(given, n * 8) ^ form_word(form, FORM_TEXT, n);
    const ulong digits = form_word(form, FORM_DIGITS, n);
    wrong |= (word & ~digits) | ((word | ((word + ulong(text::EACH_BYTE) * 0x76) & digits)) & ulong(text::HIGH_BITS));
  }
  const uint month = form_field(given, form[1], 1);
  const uint day = form_field(given, form[2], 1);
  const uint hour = form_field(given, form[3], 0);
  const uint minute = form_field(given, form[4], 0);
  const uint second = form_field(given, form[5], 0);
  if ((wrong != 0) | (month - 1 >= 12) | (day - 1 >= 31) | (hour > 23) | (minute > 59) | (second > 59)) return false;
  f.year = int(form_field(given, form[0], 19) * 100 + form_field(given, form[0] + 2, 0));
  f.month = int(month);
  f.day = int(day);
  f.hour = hour;
  f.minute = minute;
  f.second = second;
  return true;
}

}  // namespace time_text

template <typename Sink>
inline void op_strftime(ClockTime t, long offset, ulong abbreviation, device const uint* format, uint steps,
                        device const uchar* names, thread Sink& out) {
  using namespace time_text;
  device const uint* form = format + steps * 5;
  // The years 0 to 9999.
  const bool fits_form = form[FORM_SIZE] > 0 && ulong(t.days + 719528) < 3652425;
  if (fits_form) return fill_form(out, form, t);
  const CivilDate date = civil_from_days(t.days);
  for (uint n = 0; n < steps; n++) {
    const Step step = step_at(format, n);
    if (step.what == LITERAL) {
      put(out, uchar(step.width));
    } else if (step.what == OFFSET) {
      const long minutes = max(offset, -offset) / 60;
      put(out, uchar(offset <= -60 ? '-' : '+'));
      put_number(out, minutes / 60, 2, '0');
      if (step.filler) put(out, uchar(step.filler));
      put_number(out, minutes % 60, 2, '0');
    } else if (step.what == ABBREVIATION) {
      for (ulong letters = abbreviation; letters; letters >>= 8) put(out, uchar(letters));
    } else {
      const long value = number_of(step, t, date);
      if (step.what < WEEKDAY_NAME) {
        put_number(out, value, step.width, step.filler);
        continue;
      }
      device const uchar* name = name_at(names, step.what, uint(value));
      for (uint i = 0; name[i] != 0 && (step.width == 0 || i < step.width); i++) put(out, name[i]);
    }
  }
}

// `second` is the ticks in one. A text that does not fit gives a null, and fault 1 or, if it is out of range, 2.
inline Maybe<long> op_strptime(Bytes text, device const uint* format, uint steps, device const uchar* names,
                               long second, bool raises, thread uint& fault) {
  using namespace time_text;
  Cursor in = {text, 0, false};
  Fields f = {1900, -1, -1, -1, -1, -1, -1, 1, -1, 0, 0, 0, false, false, 0};
  if (read_form(text, format + steps * 5, f)) {
    in.at = text.size;
  } else {
    for (uint n = 0; n < steps && !in.bad; n++) read_step(in, step_at(format, n), names, f);
  }
  const uint hour = f.hour + (f.half_day && f.afternoon ? 12 : 0);
  const long days = days_of(f);
  // A day that its month lacks, such as 30 February.
  in.bad |= f.day > int(days_in_month(year_of(f), uint(max(f.month, 1))));
  const long seconds = days * 86400 + long(hour * 3600 + f.minute * 60 + f.second) + f.shift;
  const long ticks = wrapping_product(seconds, second);
  const uint failure = in.bad || in.at < text.size ? 1 : mulhi(seconds, second) != ticks >> 63 ? 2 : 0;
  fault = raises ? failure : 0;
  return maybe(ticks, failure == 0);
}
