SELECT id FROM event
 WHERE amount BETWEEN 10 AND 90.5 AND at > '2020-02-01' AND code < 'a0' AND digest >= '\x80'
   AND city <> 3 AND done IS NOT FALSE AND country IS NOT NULL AND (city, id) > (3, 9)
   AND host < '10.0.3.0' AND kind > 'kind 3';
SELECT id FROM event
 WHERE kind LIKE 'kind 1%' OR kind ILIKE '%ND 2_' OR kind ~ '^kind (3|4)[0-9]' OR kind !~* 'x$'
    OR kind NOT LIKE '%5' OR kind ^@ 'kind 6' OR digest LIKE 'a%';
SELECT id FROM event WHERE tags @> '{1, 2}' OR tags && '{30}' OR tags <@ '{1, 2, 3}' OR 5 = ANY (tags);
SELECT id FROM event
 WHERE span @> 100 OR span && '[5, 90)' OR span <@ '[1, 900)' OR span << '[70, 80)'
    OR span && '{[1, 5), [700, 800)}'::int4multirange OR span <@ '{[1, 500)}'::int4multirange
    OR span @> '{[7, 9)}'::int4multirange;
SELECT id FROM event WHERE host << '10.0.1.0/24' OR words @@ 'w1 & (v2 | !v3:*)';
SELECT count(*) FROM event x JOIN event y ON x.city = y.country AND x.at < y.at AND x.id <> y.id;
SELECT count(*) FROM event x JOIN t1 ON t1.label = x.kind
 WHERE EXISTS (SELECT FROM event y WHERE y.city = x.country AND y.tags && x.tags);
SELECT count(*) FROM event x JOIN event y ON x.host <<= y.host;
