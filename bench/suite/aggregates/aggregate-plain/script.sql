SELECT count(*), sum(quantity), avg(quantity), sum(cents), min(cents), max(product) FROM item;
