// Queries in the manner of ClickBench on one wide, skewed table of web events: distinct counts, the largest of many
// groups, searches in URLs and time buckets. They are translations of queries.sql, in its order.

import { col, countAll, type Table } from "broadhead";
import type { Query } from "../tables.js";

const [date, url] = [col("event_date"), col("url")];
const views = countAll();
const users = col("user_id").nUnique();
const hasSearch = col("search_phrase").isValid();

/** The largest first, and ties in order of the keys. */
const top = (rows: Table, by: string, ...keys: string[]): Table =>
  rows.sort([by, ...keys], { descending: [true, ...keys.map(() => false)] });

const mostViewed = (events: Table, ...keys: string[]): Table =>
  top(events.groupBy(...keys).agg({ views }), "views", ...keys);

const IN_ORDER: Query[] = [
  // Q1
  ({ events }) => events.filter(col("campaign_id").ne(0)).agg({ views }),
  // Q2
  ({ events }) =>
    events.agg({
      bytes: col("bytes_sent").sum(),
      load: col("load_ms").mean(),
      first_day: date.min(),
      last_day: date.max(),
    }),
  // Q3
  ({ events }) => events.agg({ users }),
  // Q4
  ({ events }) => events.filter(hasSearch).agg({ phrases: col("search_phrase").nUnique() }),
  // Q5
  ({ events }) => mostViewed(events.filter(col("campaign_id").ne(0)), "campaign_id"),
  // Q6
  ({ events }) => top(events.groupBy("region_id").agg({ users }), "users", "region_id").head(10),
  // Q7
  ({ events }) =>
    top(
      events
        .groupBy("region_id")
        .agg({ views, bytes: col("bytes_sent").sum(), width: col("screen_width").mean(), users }),
      "views",
      "region_id",
    ).head(10),
  // Q8
  ({ events }) =>
    top(events.filter(col("phone_model").isValid()).groupBy("phone_model").agg({ users }), "users", "phone_model").head(
      10,
    ),
  // Q9
  ({ events }) => mostViewed(events.filter(hasSearch), "search_phrase").head(10),
  // Q10
  ({ events }) => mostViewed(events.filter(hasSearch), "search_engine", "search_phrase").head(10),
  // Q11
  ({ events }) => mostViewed(events, "user_id").head(10),
  // Q12
  ({ events }) => mostViewed(events, "user_id", "browser").head(10),
  // Q13
  ({ events }) =>
    events.filter(col("user_id").eq(4574395496709680794n)).select("event_id", "site_id", "status").sort("event_id"),
  // Q14
  ({ events }) => events.filter(url.matchLike("%checkout%")).agg({ views }),
  // Q15
  ({ events }) =>
    top(
      events
        .filter(url.matchLike("%/search/%"), hasSearch)
        .groupBy("search_phrase")
        .agg({ first_url: url.min(), views }),
      "views",
      "search_phrase",
    ).head(10),
  // Q16
  ({ events }) =>
    top(
      events
        .filter(col("title").matchLike("%kato%"), col("status").ne(200))
        .select("event_id", "url", "title", "country", "browser", "load_ms"),
      "load_ms",
      "event_id",
    ).head(10),
  // Q17
  ({ events }) => events.filter(hasSearch).select("search_phrase").sort("search_phrase").head(10),
  // Q18
  ({ events }) =>
    top(
      events.groupBy("site_id").agg({ letters: url.utf8Length().mean(), views }).filter(col("views").gt(1000)),
      "letters",
      "site_id",
    ).head(25),
  // Q19
  ({ events }) => mostViewed(events, "url").head(10),
  // Q20
  ({ events }) =>
    top(
      events.groupBy("session_id", "address").agg({ views, waited: col("load_ms").sum() }),
      "views",
      "session_id",
      "address",
    ).head(10),
  // Q21
  ({ events }) =>
    mostViewed(
      events.filter(col("site_id").eq(2), date.ge("2026-06-08"), date.le("2026-06-14"), col("is_refresh").not()),
      "title",
    ).head(10),
  // Q22
  ({ events }) =>
    events
      .filter(col("is_download").not())
      .groupBy({ event_date: date, hour_of_day: col("event_time").hour() })
      .agg({ views, slowest: col("load_ms").max() })
      .sort("event_date", "hour_of_day"),
];

/** By number. */
export const QUERIES: ReadonlyMap<number, Query> = new Map(IN_ORDER.map((query, index) => [index + 1, query]));
