SELECT sum(CASE status WHEN 'new' THEN 1 WHEN 'paid' THEN 2 WHEN 'sent' THEN 3 ELSE 0 END),
       sum(CASE WHEN shopper < 100 THEN id WHEN note IS NULL THEN -id ELSE 0 END),
       count(coalesce(note, nullif(status, 'sent'))),
       sum(greatest(id, shopper, 500) - least(id, shopper)),
       count(*) FILTER (WHERE note IS DISTINCT FROM status AND (note > '8') IS UNKNOWN),
       count(*) FILTER (WHERE (note < '4') IS TRUE OR (note IS NOT DISTINCT FROM status) IS FALSE),
       count(*) FILTER (WHERE (note < 'c') IS NOT TRUE AND current_user IS NOT NULL)
  FROM purchase;
