SET enable_seqscan = off;
SELECT c1 FROM fixed WHERE ctid = ANY ('{"(0,1)", "(7,20)", "(40,3)"}') OR ctid = '(90,9)';
SELECT sum(c1) FROM fixed WHERE ctid >= '(10,0)' AND ctid < '(40,0)';
SELECT sum(b.c1) FROM fixed a JOIN fixed b ON b.ctid = a.ctid WHERE a.ctid <= '(2,0)';
SELECT (SELECT count(*) FROM fixed b WHERE b.ctid > a.ctid AND b.ctid < '(1,0)')
  FROM fixed a WHERE a.ctid < '(0,20)';
RESET enable_seqscan;
SELECT sum(c1) FROM fixed TABLESAMPLE BERNOULLI (20) REPEATABLE (1);
SELECT seed, (SELECT sum(c1) FROM fixed TABLESAMPLE SYSTEM (10) REPEATABLE (seed))
  FROM (VALUES (1), (2), (3)) AS v (seed);
