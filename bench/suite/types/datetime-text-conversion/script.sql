BEGIN;
SET LOCAL TimeZone = 'America/Chicago';
SELECT count(d::text::date), count(t::text::time), count(tz::text::timetz),
       count(ts::text::timestamp), count(tstz::text::timestamptz), count(iv::text::interval)
  FROM moment WHERE id <= 400;
SET LOCAL DateStyle = Postgres, DMY;
SET LOCAL IntervalStyle = iso_8601;
SELECT count(d::text::date), count(tstz::text::timestamptz), count(iv::text::interval)
  FROM moment WHERE id <= 100;
SET LOCAL DateStyle = SQL;
SET LOCAL IntervalStyle = postgres_verbose;
SELECT count(d::text::date), count(tstz::text::timestamptz), count(iv::text::interval),
       count((to_char(ts, 'YYYYMMDD HH24MISS') || ' Europe/Oslo')::timestamptz)
  FROM moment WHERE id <= 100;
COMMIT;
