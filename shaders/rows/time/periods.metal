// Periods that start at even steps from an origin, on a zone's calendar or on the integers. DAY is the ticks in one.

#include "rows/time/clock.metal"

// Months and days move the zone's clock, and ticks are elapsed time.
struct TimeSpan {
  long months;
  long days;
  long ticks;
};

inline bool is_elapsed(TimeSpan span) { return span.months == 0 && span.days == 0; }

template <long DAY>
inline long moved_by(device const long* zone, long ticks, TimeSpan span, long times, thread bool& overflowed) {
  if (!is_elapsed(span)) {
    uint fault = 0;
    const ulong calendar = two_ints(wrapping_product(span.months, times), wrapping_product(span.days, times));
    ticks = op_add_interval<long, DAY, 1>(zone, ticks, Wide<2>{{calendar, 0ul}}, fault);
    overflowed |= fault != 0;
  }
  return shifted_ticks(ticks, wrapping_product(span.ticks, times), overflowed);
}

// The time that lies `after` the start of period `number`.
template <long DAY>
inline long period_bound(device const long* zone, long origin, long number, TimeSpan every, TimeSpan after,
                         thread bool& overflowed) {
  return moved_by<DAY>(zone, moved_by<DAY>(zone, origin, every, number, overflowed), after, 1, overflowed);
}

template <long DAY>
inline long op_period_bound(device const long* zone, long origin, long number, long every_months, long every_days,
                            long every_ticks, long after_months, long after_days, long after_ticks,
                            thread uint& fault) {
  bool overflowed = false;
  const long bound = period_bound<DAY>(zone, origin, number, TimeSpan{every_months, every_days, every_ticks},
                                       TimeSpan{after_months, after_days, after_ticks}, overflowed);
  fault = overflowed;
  return bound;
}

// The last period whose bound is not later than `ticks - less`. `mean_every` and `mean_after` are the spans' usual
// ticks.
template <long DAY>
inline long op_period_number(device const long* zone, long ticks, long origin, long every_months, long every_days,
                             long every_ticks, long after_months, long after_days, long after_ticks, long mean_every,
                             long mean_after, long less, thread uint& fault) {
  const TimeSpan every = {every_months, every_days, every_ticks};
  const TimeSpan after = {after_months, after_days, after_ticks};
  bool overflowed = false;
  const long time = shifted_ticks(ticks, -less, overflowed);
  const long past = shifted_ticks(shifted_ticks(time, -mean_after, overflowed), long(-ulong(origin)), overflowed);
  long low = floor_quotient(past, mean_every);
  if (!is_elapsed(every) || !is_elapsed(after)) {
    // The estimate is corrected by steps that double until they pass the answer, and then by halving.
    long high = low + 1;
    for (long step = 1; !overflowed && period_bound<DAY>(zone, origin, low, every, after, overflowed) > time;
         step *= 2) {
      high = low;
      low -= step;
      overflowed |= step > 1l << 60;
    }
    for (long step = 1; !overflowed && period_bound<DAY>(zone, origin, high, every, after, overflowed) <= time;
         step *= 2) {
      low = high;
      high += step;
      overflowed |= step > 1l << 60;
    }
    while (!overflowed && high - low > 1) {
      const long middle = low + (high - low) / 2;
      if (period_bound<DAY>(zone, origin, middle, every, after, overflowed) <= time) {
        low = middle;
      } else {
        high = middle;
      }
    }
  }
  fault = overflowed;
  return low;
}
