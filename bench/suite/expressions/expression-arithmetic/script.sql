SELECT count(*)
  FROM item
 WHERE (quantity * cents + line) % 7 <> 3
   AND (product - line > 10 OR NOT quantity BETWEEN 2 AND 9)
   AND (cents / quantity > 100) IS NOT FALSE;
