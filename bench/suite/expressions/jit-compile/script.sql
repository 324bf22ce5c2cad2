SET jit = on;
SET jit_above_cost = 0;
SELECT sum(weight * 2) FROM product WHERE category <> 3;
