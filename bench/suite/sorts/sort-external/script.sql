SET work_mem = '64kB';
SELECT * FROM item WHERE line < 3 ORDER BY cents OFFSET 12000;
