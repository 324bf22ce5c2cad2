SELECT count(*) FILTER (WHERE t LIKE '%heavy%cr_tes%'), count(*) FILTER (WHERE t ILIKE '%GULLS%'),
       count(*) FILTER (WHERE t NOT LIKE 'The%'), count(*) FILTER (WHERE t NOT ILIKE '%Zoë'),
       count(*) FILTER (WHERE n LIKE 'c%' OR n ILIKE 'g%' OR n NOT LIKE '%e' AND n NOT ILIKE 'A'),
       count(*) FILTER (WHERE b LIKE '%barge%' OR b NOT LIKE '%a%')
  FROM phrase;
