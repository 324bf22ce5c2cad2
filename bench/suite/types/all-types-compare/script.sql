SELECT count(c) FROM comparisons c;
