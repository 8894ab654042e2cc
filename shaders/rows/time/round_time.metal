// Rounding dates and times to a grid on the local clock. All times here are in the column's own ticks, DAY to a day.

#include "rows/time/clock.metal"

enum : uint {
  // Every `step` ticks from `origin`.
  GRID_EVEN,
  // Every `step` ticks, afresh every `origin` ticks.
  GRID_IN_UNIT,
  // Every `step` ticks from the start of each month.
  GRID_IN_MONTH,
  // Every `step` ticks from each year's first week. Weeks start on day `origin`.
  GRID_IN_WEEK_YEAR,
  // Every `step` months from month `origin`, counted from year 0.
  GRID_MONTHS,
  // Every `step` months from each January.
  GRID_MONTHS_IN_YEAR,
  // Every `step` units, of which a tick has `origin`. What is finer than a tick is cut off, as in Arrow.
  GRID_FINE,
};

enum : uint { TIME_FLOOR, TIME_CEIL, TIME_ROUND };

struct GridCell {
  long start;
  long end;
};

inline long first_day_of_month(long month) {
  return days_from_civil(CivilDate{floor_quotient(month, 12), uint(floor_remainder(month, 12)) + 1, 1});
}

template <uint GRID, long DAY>
inline GridCell cell_of(long local, long step, long origin) {
  const long days = floor_quotient(local, DAY);
  if (GRID == GRID_MONTHS || GRID == GRID_MONTHS_IN_YEAR) {
    const CivilDate date = civil_from_days(days);
    const long month = date.year * 12 + date.month - 1;
    const long first = month - floor_remainder(GRID == GRID_MONTHS ? month - origin : long(date.month - 1), step);
    return GridCell{wrapping_product(first_day_of_month(first), DAY),
                    wrapping_product(first_day_of_month(first + step), DAY)};
  }
  if (GRID == GRID_FINE) {
    const long past = floor_remainder(local, step) * (origin % step) % step;
    const long start = wrapping_sum(local, -((past + (local > 0 ? origin - 1 : 0)) / origin));
    return GridCell{start, wrapping_sum(start, step / origin)};
  }
  long past = floor_remainder(local, step) - origin;
  if (GRID == GRID_IN_UNIT) past = floor_remainder(local, origin);
  if (GRID == GRID_IN_MONTH) past = long(civil_from_days(days).day - 1) * DAY + floor_remainder(local, DAY);
  if (GRID == GRID_IN_WEEK_YEAR) {
    const long whole_days = (op_week(ClockTime{days, 0}, origin, 3, false) - 1) * 7 + days_into_week(days, origin);
    past = whole_days * DAY + floor_remainder(local, DAY);
  }
  const long start = wrapping_sum(local, GRID == GRID_EVEN ? -(past < 0 ? past + step : past) : -(past % step));
  return GridCell{start, wrapping_sum(start, step)};
}

template <uint MODE>
inline long pick_rounded(long ticks, long below, long above) {
  if (MODE != TIME_ROUND) return MODE == TIME_FLOOR ? below : above;
  return long(ulong(ticks) - ulong(below)) >= long(ulong(above) - ulong(ticks)) ? above : below;
}

// A result that wrapped lies on the wrong side.
template <typename T, uint GRID>
inline T checked_rounding(long ticks, long result, bool went_down, thread uint& fault) {
  fault = long(T(result)) != result || (GRID != GRID_FINE && (went_down ? result > ticks : result < ticks));
  return T(result);
}

// With `strict`, the ceiling of a point on the grid is the next one.
template <typename T, uint MODE, uint GRID, long DAY>
inline T op_round_time(T ticks, long step, long origin, bool strict, bool is_time_of_day, thread uint& fault) {
  const GridCell cell = cell_of<GRID, DAY>(ticks, step, origin);
  const long result = pick_rounded<MODE>(ticks, cell.start, strict || cell.start != ticks ? cell.end : cell.start);
  const T checked = checked_rounding<T, GRID>(ticks, result, result == cell.start, fault);
  fault |= is_time_of_day && ulong(result) >= ulong(DAY);
  return checked;
}

// The last instant up to `ticks` at which the clocks showed a point of the grid, or jumped over one.
template <uint GRID, long DAY>
inline long zoned_floor(device const long* zone, long ticks, long step, long origin) {
  const long second = DAY / 86400;
  for (ZonePeriod period = op_zone_period<second>(zone, ticks);;) {
    const long local = cell_of<GRID, DAY>(wrapping_sum(ticks, period.offset * second), step, origin).start;
    const long instant = wrapping_sum(local, -period.offset * second);
    if (GRID == GRID_FINE || instant > ticks || floor_quotient(instant, second) >= period.start ||
        period.start < -(1l << 60))
      return instant;
    ticks = period.start * second - 1;
    period = period_at(zone, period.start - 1);
    if (local > wrapping_sum(ticks, period.offset * second)) return ticks + 1;
  }
}

// The first such instant from `ticks` on.
template <uint GRID, long DAY>
inline long zoned_ceil(device const long* zone, long ticks, long step, long origin, bool strict) {
  const long second = DAY / 86400;
  ZonePeriod period = op_zone_period<second>(zone, ticks);
  const long now = wrapping_sum(ticks, period.offset * second);
  const GridCell cell = cell_of<GRID, DAY>(now, step, origin);
  const bool just_jumped = ticks % second == 0 && ticks / second == period.start;
  if (!strict && just_jumped && zoned_floor<GRID, DAY>(zone, ticks, step, origin) == ticks) return ticks;
  for (long local = strict || cell.start != now ? cell.end : now;;) {
    const long instant = wrapping_sum(local, -period.offset * second);
    if (GRID == GRID_FINE || instant < ticks || floor_quotient(instant, second) < period.end || period.end > 1l << 60)
      return instant;
    ticks = period.end * second;
    period = period_at(zone, period.end);
    const long shown = wrapping_sum(ticks, period.offset * second);
    if (local <= shown) return ticks;
    // Clocks that went back pass some points of the grid again.
    if (shown <= now) {
      const GridCell again = cell_of<GRID, DAY>(shown, step, origin);
      const long next = again.start == shown ? shown : again.end;
      if (next <= now) local = next;
    }
  }
}

template <uint MODE, uint GRID, long DAY>
inline long op_round_zoned(device const long* zone, long ticks, long step, long origin, bool strict,
                           thread uint& fault) {
  const long below = MODE == TIME_CEIL ? 0 : zoned_floor<GRID, DAY>(zone, ticks, step, origin);
  const long above = MODE == TIME_FLOOR ? 0 : zoned_ceil<GRID, DAY>(zone, ticks, step, origin, strict);
  const long result = pick_rounded<MODE>(ticks, below, above);
  return checked_rounding<long, GRID>(ticks, result, MODE != TIME_CEIL && result == below, fault);
}
