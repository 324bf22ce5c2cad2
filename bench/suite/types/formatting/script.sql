SELECT to_char(n, '999G999D99S'), to_char(i, 'FM0000th'), to_char(b, 'L999,999,999PR'),
       to_char(s, 'RN'), to_char(r, '99.9'), to_char(d, '9.99EEEE'), to_char(n, '9.99EEEE'),
       to_number(to_char(n, '99999.99'), '99999.99')
  FROM number WHERE id <= 150;
SELECT to_char(ts, 'FMDay, DDth FMMonth YYYY, HH12:MI:SS.MS am'), to_char(iv, 'HH24:MI'),
       to_char(tstz, 'IYYY-IW-ID Q J RM TZ OF'), to_date(to_char(d, 'DD Mon YYYY'), 'DD Mon YYYY'),
       to_timestamp(to_char(ts, 'YYYY-DDD HH24:MI:SS'), 'YYYY-DDD HH24:MI:SS')
  FROM moment WHERE id <= 150;
