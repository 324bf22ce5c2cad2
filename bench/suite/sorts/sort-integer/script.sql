SELECT cents FROM item WHERE line = 1 ORDER BY cents OFFSET 12000;
SELECT product, quantity FROM item WHERE line = 2 ORDER BY product, quantity DESC OFFSET 12000;
