BEGIN;
DECLARE ahead NO SCROLL CURSOR FOR SELECT id, total FROM purchase ORDER BY id;
FETCH 200 FROM ahead;
MOVE 500 IN ahead;
FETCH NEXT FROM ahead;

DECLARE around SCROLL CURSOR FOR SELECT id, name FROM product;
FETCH LAST FROM around;
FETCH BACKWARD 100 FROM around;
FETCH ABSOLUTE 20 FROM around;

DECLARE joined SCROLL CURSOR FOR
SELECT s.name, r.name FROM shopper s JOIN region r ON r.id = s.region;
MOVE 300 IN joined;
FETCH BACKWARD 50 FROM joined;

DECLARE held BINARY CURSOR WITH HOLD FOR SELECT id, weight FROM product ORDER BY weight;
SELECT name, is_holdable FROM pg_cursors;
COMMIT;
FETCH ALL FROM held;
CLOSE held;
