SELECT sum(c16) FROM fixed;
