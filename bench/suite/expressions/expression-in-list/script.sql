SELECT count(*) FILTER (WHERE shopper IN (3, 141, 592, 653)),
       count(*) FILTER (WHERE shopper IN (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43)),
       count(*) FILTER (WHERE status NOT IN ('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'new')),
       count(*) FILTER (WHERE id > ALL (ARRAY[shopper, 100, 2000])),
       count(*) FILTER (WHERE status LIKE ANY ('{n%,%ed}'))
  FROM purchase;
