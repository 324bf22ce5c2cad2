SET TimeZone = 'Europe/Lisbon';
SELECT num_nulls(d + 7, d - 7, d - d, d + iv, d - iv, d + t, d + tz, t + iv, t - iv, t - t, tz + iv,
                 tz - iv, ts + iv, ts - iv, ts - ts, tstz + iv, tstz - iv, iv + iv, iv - iv, -iv,
                 iv * 1.5, iv / 3, age(ts, d), age(tstz, ts), justify_days(iv), justify_hours(iv),
                 justify_interval(iv), isfinite(d), isfinite(ts), isfinite(iv),
                 (ts, ts + iv) OVERLAPS (d::timestamp, ts), (t, t + iv) OVERLAPS (t, t),
                 (tz, tz + iv) OVERLAPS (tz, tz))
     + num_nulls(date_trunc('month', ts), date_trunc('day', tstz), date_trunc('hour', iv),
                 date_trunc('week', tstz, 'Asia/Tokyo'), date_bin('15 min', ts, '2000-01-01'),
                 date_bin('1 day', tstz, '2000-01-01'), extract(doy FROM d), extract(hour FROM t),
                 extract(timezone FROM tz), extract(week FROM ts), extract(epoch FROM tstz),
                 extract(day FROM iv), date_part('isoyear', ts), date_part('dow', tstz),
                 date_part('minute', t), date_part('hour', tz), date_part('epoch', iv))
     + num_nulls(ts AT TIME ZONE 'America/Lima', tstz AT TIME ZONE 'CET', tz AT TIME ZONE 'UTC',
                 ts AT TIME ZONE interval '2h', tstz AT TIME ZONE interval '2h',
                 tz AT TIME ZONE interval '2h', d::timestamp, d::timestamptz, ts::date, ts::time,
                 ts::timestamptz, tstz::date, tstz::time, tstz::timetz, tstz::timestamp, tz::time,
                 t::interval, iv::time, ts::timestamp(0), tstz::timestamptz(0), t::time(0),
                 tz::timetz(0), iv::interval day to minute, make_date(2000 + id, 2, 3),
                 make_time(1, id % 60, 3), make_timestamp(2000 + id, 1, 2, 3, 4, 5),
                 make_timestamptz(2000 + id, 1, 2, 3, 4, 5), make_interval(weeks => id),
                 to_timestamp(id * 1e6)) AS nulls
  FROM moment WHERE id <= 200
 ORDER BY 1 LIMIT 1;
SELECT min(d), max(d), min(t), max(t), min(tz), max(tz), min(ts), max(ts), min(iv), max(iv), sum(iv)
  FROM moment;
SELECT count(*) FROM generate_series(timestamp '2020-01-01', '2020-12-31', '1 day');
SELECT count(*) FROM generate_series(timestamptz '2020-01-01', '2020-12-31', '1 day');
