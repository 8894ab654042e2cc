// Time zones, as zone-table.ts lays them out: a header, the periods of constant offset, and an index into those.

#include "rows/core/values.metal"

enum : uint {
  ZONE_PERIODS = 0,
  ZONE_INDEX_START = 1,
  ZONE_INDEX_LAST = 2,
  // From here on the rules repeat every 400 years, which is a whole number of weeks.
  ZONE_CYCLE_START = 3,
  ZONE_HEADER = 4,
  ZONE_BUCKET_BITS = 22,
};

// Times are in seconds since 1970.
struct ZonePeriod {
  long start;
  long end;
  long offset;
  bool is_dst;
  // Up to eight letters, the first in the low byte.
  ulong abbreviation;
};

inline long floor_quotient(long x, long divisor) { return x / divisor - long(x % divisor < 0); }
inline long floor_remainder(long x, long divisor) { return x % divisor + (x % divisor < 0 ? divisor : 0); }
inline long wrapping_product(long x, long y) { return long(ulong(x) * ulong(y)); }
inline long wrapping_sum(long x, long y) { return long(ulong(x) + ulong(y)); }

// Beyond this many seconds from 1970, every zone stays as it is there. That keeps all sums below from overflowing.
inline long within_zone_range(long seconds) { return max(min(seconds, 1l << 60), -(1l << 60)); }

inline ZonePeriod period_at(device const long* zone, long seconds) {
  const long cycle = 146097l * 86400;
  seconds = within_zone_range(seconds);
  const long skipped =
      seconds - cycle >= zone[ZONE_CYCLE_START] ? (seconds - zone[ZONE_CYCLE_START]) / cycle * cycle : 0;
  seconds -= skipped;
  device const long* periods = zone + ZONE_HEADER;
  const long bucket = min(max(seconds - zone[ZONE_INDEX_START], 0l) >> ZONE_BUCKET_BITS, zone[ZONE_INDEX_LAST]);
  device const long* own = periods + 3 * periods[3 * zone[ZONE_PERIODS] + 1 + bucket];
  while (own[3] <= seconds) own += 3;
  return ZonePeriod{own[0] + skipped, own[3] + skipped, own[1] >> 1, (own[1] & 1) != 0, ulong(own[2])};
}

// The instants at which a zone's clocks show some time: none, one or two.
struct ClockReading {
  uint matches;
  // Without a match, the last is the offset before the gap.
  long first_offset;
  long last_offset;
  // Without a match, when the clocks jumped.
  long jump;
};

inline ClockReading find_reading(device const long* zone, long local_seconds) {
  // No offset is larger.
  const long reach = 26 * 3600;
  const long local = within_zone_range(local_seconds) - (local_seconds >= (1l << 60) - reach ? 2 * reach : 0);
  ClockReading found = {0, 0, 0, 0};
  for (ZonePeriod period = period_at(zone, local - reach);; period = period_at(zone, period.end)) {
    const long instant = local - period.offset;
    if (instant >= period.start && instant < period.end) {
      if (found.matches++ == 0) found.first_offset = period.offset;
      found.last_offset = period.offset;
    } else if (found.matches == 0 && instant >= period.end) {
      found.last_offset = period.offset;
      found.jump = period.end;
    }
    if (period.end > local + reach) return found;
  }
}

// SECOND is the ticks in one.
template <long SECOND>
inline ZonePeriod op_zone_period(device const long* zone, long ticks) {
  return period_at(zone, floor_quotient(ticks, SECOND));
}

inline long op_period_offset(ZonePeriod period) { return period.offset; }
inline bool op_period_is_dst(ZonePeriod period) { return period.is_dst; }
inline ulong op_period_abbreviation(ZonePeriod period) { return period.abbreviation; }

inline long shifted_ticks(long ticks, long by, thread bool& overflowed) {
  const long sum = wrapping_sum(ticks, by);
  overflowed |= ((ticks ^ sum) & (by ^ sum)) < 0;
  return sum;
}

template <long SECOND>
inline long op_local_timestamp(long ticks, long offset, thread uint& fault) {
  bool overflowed = false;
  const long local = shifted_ticks(ticks, offset * SECOND, overflowed);
  fault = overflowed;
  return local;
}

// The choices are 0 to raise, 1 for the earliest and 2 for the latest.
template <long SECOND>
inline long op_assume_timezone(device const long* zone, long ticks, uint ambiguous, uint nonexistent,
                               thread uint& fault) {
  const ClockReading found = find_reading(zone, floor_quotient(ticks, SECOND));
  if (found.matches == 0) {
    fault = nonexistent == 0 ? 2 : 0;
    return wrapping_product(found.jump, SECOND) - long(nonexistent == 1);
  }
  bool overflowed = false;
  const long instant =
      shifted_ticks(ticks, -(ambiguous == 2 ? found.last_offset : found.first_offset) * SECOND, overflowed);
  fault = found.matches > 1 && ambiguous == 0 ? 1 : overflowed ? 3 : 0;
  return instant;
}
