SELECT dynamic_lookups(30);
