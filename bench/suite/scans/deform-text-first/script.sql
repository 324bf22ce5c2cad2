SELECT sum(c16) FROM text_first;
