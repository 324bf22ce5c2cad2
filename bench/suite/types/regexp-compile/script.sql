SELECT count(*)
  FROM phrase
 WHERE id <= 40
   AND t ~ ('(?i)(^|\m)(?:' || id || '|[[:alpha:]é-ë]{2,4}?)(?<!x)(?!y)[^\d\s]*(ing|e[sd])?\y.\u0020*$');
