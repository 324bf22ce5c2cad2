TRUNCATE routed;
COPY routed (a, b, c, d, e, f, g, h, i, j) FROM 'files/few.txt' WHERE d <> 0;
COPY routed (a, j) FROM STDIN (DELIMITER ',');
0,0
5000,0
5001,\N
\.
