// What calendars and clocks show: the parts of dates and times, and the differences between them.

#include "rows/time/calendar.metal"
#include "rows/time/zone.metal"

// Every temporal type is first brought to this, so that the functions of it are written once.
struct ClockTime {
  long days;
  long nanoseconds;
};

enum : long { NANOSECONDS_IN_DAY = 86400l * 1000000000 };

// DAY is the ticks in one, and the offset is in seconds.
template <long DAY, typename T>
inline ClockTime op_clock_time(T ticks, long offset) {
  const Floored days = divided_by<DAY>(long(ticks));
  const long time = days.remainder * (long(NANOSECONDS_IN_DAY) / DAY) + offset * 1000000000;
  const long carried = (time >> 63) - ((long(NANOSECONDS_IN_DAY) - 1 - time) >> 63);
  return ClockTime{days.quotient + carried, time - carried * long(NANOSECONDS_IN_DAY)};
}

inline long new_year_day(long year) { return days_from_civil(CivilDate{year, 1, 1}); }
inline bool is_leap(long year) { return (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0)); }

// From 0, in weeks that start on `first`, where Monday is 1 and Sunday 7. The first of January 1970 was a Thursday.
inline long days_into_week(long days, long first) { return floor_remainder(days + 4 - first, 7); }

// A week belongs to the year of its pivot: the day that lies so many days after its start.
inline long pivot_day(long days, long first, long pivot) { return days - days_into_week(days, first) + pivot; }

inline long op_year(ClockTime t) { return civil_from_days(t.days).year; }
inline long op_month(ClockTime t) { return civil_from_days(t.days).month; }
inline long op_day(ClockTime t) { return civil_from_days(t.days).day; }
inline long op_quarter(ClockTime t) { return (civil_from_days(t.days).month + 2) / 3; }
inline long op_day_of_year(ClockTime t) { return t.days - new_year_day(op_year(t)) + 1; }
inline bool op_is_leap_year(ClockTime t) { return is_leap(op_year(t)); }
inline long op_day_of_week(ClockTime t, long first, long lowest) { return days_into_week(t.days, first) + lowest; }
inline long op_week_year(ClockTime t, long first) { return civil_from_days(pivot_day(t.days, first, 3)).year; }

// With `own_year`, the days before a year's first week are in week 0.
inline long op_week(ClockTime t, long first, long pivot, bool own_year) {
  const long day = pivot_day(t.days, first, pivot);
  return floor_quotient(day - new_year_day(civil_from_days(own_year ? t.days : day).year), 7) + 1;
}

template <long UNIT, long COUNT>
inline long op_time_part(ClockTime t) {
  return long(ulong(t.nanoseconds) / ulong(UNIT) % ulong(COUNT));
}

inline f64 op_subsecond(ClockTime t) { return convert<f64>(t.nanoseconds % 1000000000) / convert<f64>(1000000000); }

// Each difference counts the boundaries that are crossed.

template <long MONTHS>
inline long whole_months(ClockTime t) {
  const CivilDate date = civil_from_days(t.days);
  return date.year * (12 / MONTHS) + (date.month - 1) / MONTHS;
}

template <typename To, long MONTHS>
inline To op_months_between(ClockTime from, ClockTime to) {
  return To(whole_months<MONTHS>(to) - whole_months<MONTHS>(from));
}

inline long op_weeks_between(ClockTime from, ClockTime to, long first) {
  return (pivot_day(to.days, first, 0) - pivot_day(from.days, first, 0)) / 7;
}

template <long UNIT>
inline long op_units_between(ClockTime from, ClockTime to) {
  const long in_days = wrapping_product(to.days - from.days, long(NANOSECONDS_IN_DAY) / UNIT);
  return wrapping_sum(in_days, to.nanoseconds / UNIT - from.nanoseconds / UNIT);
}

inline ulong two_ints(long low, long high) { return ulong(high) << 32 | uint(low); }

inline long op_day_time_between(ClockTime from, ClockTime to) {
  return long(two_ints(to.days - from.days, to.nanoseconds / 1000000 - from.nanoseconds / 1000000));
}

inline Wide<2> op_month_day_nano_between(ClockTime from, ClockTime to) {
  const ulong calendar = two_ints(op_months_between<long, 1>(from, to), op_day(to) - op_day(from));
  return Wide<2>{{calendar, ulong(to.nanoseconds - from.nanoseconds)}};
}

struct IntervalParts {
  long months;
  long days;
  long nanoseconds;
};

inline IntervalParts parts_of_interval(int months) { return IntervalParts{months, 0, 0}; }
inline IntervalParts parts_of_interval(long x) { return IntervalParts{0, int(x), (x >> 32) * 1000000}; }
inline IntervalParts parts_of_interval(Wide<2> x) {
  return IntervalParts{int(x.word[0]), int(x.word[0] >> 32), long(x.word[1])};
}

// The same day so many months on, or that month's last if it is shorter.
inline long months_later(long days, long months) {
  const CivilDate date = civil_from_days(days);
  const long month = date.year * 12 + date.month - 1 + months;
  const long first = days_from_civil(CivilDate{floor_quotient(month, 12), uint(floor_remainder(month, 12)) + 1, 1});
  const long day = first + date.day - 1;
  const uint reached = civil_from_days(day).day;
  return reached == date.day ? day : day - reached;
}

// Months and days move the zone's clock, and the rest is elapsed time. STEP is the finest change that the type holds.
template <typename T, long DAY, long STEP, typename Interval>
inline T op_add_interval(device const long* zone, T ticks, Interval interval, thread uint& fault) {
  const long second = DAY / 86400;
  const IntervalParts parts = parts_of_interval(interval);
  const long offset = second ? period_at(zone, floor_quotient(ticks, max(second, 1l))).offset : 0;
  const ClockTime now = op_clock_time<DAY>(ticks, offset);
  const long days = months_later(now.days, parts.months) + parts.days - now.days;
  long new_offset = offset;
  if (second && days) {
    const ClockReading found = find_reading(zone, (now.days + days) * 86400 + now.nanoseconds / 1000000000);
    new_offset = found.matches ? found.first_offset : found.last_offset;
  }
  bool overflowed = max(days, -days) > long(~0ul >> 1) / DAY;
  long result = shifted_ticks(ticks, wrapping_product(days, DAY), overflowed);
  result = shifted_ticks(result, (offset - new_offset) * second, overflowed);
  result = shifted_ticks(result, parts.nanoseconds / (long(NANOSECONDS_IN_DAY) / DAY), overflowed);
  fault = parts.nanoseconds % STEP != 0 ? 1 : overflowed || long(T(result)) != result ? 2 : 0;
  return T(result);
}
