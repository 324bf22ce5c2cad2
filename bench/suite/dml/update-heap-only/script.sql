UPDATE counter SET hits = hits + 1;
