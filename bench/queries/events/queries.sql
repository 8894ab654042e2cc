-- The queries of web events as the peers run them. Ties are broken by the keys, so each has one right answer.

-- Q1
select count(*) as views from events where campaign_id <> 0;

-- Q2
select sum(bytes_sent) as bytes, avg(load_ms) as load, min(event_date) as first_day, max(event_date) as last_day
from events;

-- Q3
select count(distinct user_id) as users from events;

-- Q4
select count(distinct search_phrase) as phrases from events where search_phrase is not null;

-- Q5
select campaign_id, count(*) as views from events where campaign_id <> 0 group by campaign_id
order by views desc, campaign_id;

-- Q6
select region_id, count(distinct user_id) as users from events group by region_id
order by users desc, region_id
limit 10;

-- Q7
select region_id, count(*) as views, sum(bytes_sent) as bytes, avg(screen_width) as width,
  count(distinct user_id) as users
from events group by region_id
order by views desc, region_id
limit 10;

-- Q8
select phone_model, count(distinct user_id) as users from events where phone_model is not null group by phone_model
order by users desc, phone_model
limit 10;

-- Q9
select search_phrase, count(*) as views from events where search_phrase is not null group by search_phrase
order by views desc, search_phrase
limit 10;

-- Q10
select search_engine, search_phrase, count(*) as views from events where search_phrase is not null
group by search_engine, search_phrase
order by views desc, search_engine, search_phrase
limit 10;

-- Q11
select user_id, count(*) as views from events group by user_id
order by views desc, user_id
limit 10;

-- Q12
select user_id, browser, count(*) as views from events group by user_id, browser
order by views desc, user_id, browser
limit 10;

-- Q13
select event_id, site_id, status from events where user_id = 4574395496709680794
order by event_id;

-- Q14
select count(*) as views from events where url like '%checkout%';

-- Q15
select search_phrase, min(url) as first_url, count(*) as views from events
where url like '%/search/%' and search_phrase is not null group by search_phrase
order by views desc, search_phrase
limit 10;

-- Q16
select event_id, url, title, country, browser, load_ms from events where title like '%kato%' and status <> 200
order by load_ms desc, event_id
limit 10;

-- Q17
select search_phrase from events where search_phrase is not null
order by search_phrase
limit 10;

-- Q18
select site_id, avg(length(url)) as letters, count(*) as views from events group by site_id having count(*) > 1000
order by letters desc, site_id
limit 25;

-- Q19
select url, count(*) as views from events group by url
order by views desc, url
limit 10;

-- Q20
select session_id, address, count(*) as views, sum(load_ms) as waited from events group by session_id, address
order by views desc, session_id, address
limit 10;

-- Q21
select title, count(*) as views from events
where site_id = 2 and event_date >= date '2026-06-08' and event_date <= date '2026-06-14' and not is_refresh
group by title
order by views desc, title
limit 10;

-- Q22
select event_date, extract(hour from event_time) as hour_of_day, count(*) as views, max(load_ms) as slowest
from events where not is_download group by event_date, hour_of_day
order by event_date, hour_of_day;
