SELECT t ~ 'cr[a-z]+s\M', t ~* '^(the|gulls) ', t !~ '\d{2}:\d{2}', t !~* 'zo.$', n ~ '^c', n !~ 's$',
       n ~* '^G', n !~* 'E$', t SIMILAR TO '%(seven|heavy) _+%', substring(t FROM '(\w+)ing'),
       regexp_match(t, '(\w+) (\w+)$'), regexp_replace(t, '([aeiou])(.)', '\2\1', 'g'),
       regexp_replace(t, 's+', 'z'), regexp_split_to_array(t, '\s+'), regexp_count(t, 'e.'),
       regexp_instr(t, 'a.'), regexp_like(t, 'above'), regexp_substr(t, 'b\w*'), w ~ '(.).*\1'
  FROM phrase WHERE id <= 60;
SELECT count(*) FROM phrase, regexp_matches(t, '\m(.)\w*?(s)\M', 'g') WHERE id <= 60;
SELECT count(*) FROM phrase, regexp_split_to_table(t, ' (?=c)') WHERE id <= 60;
