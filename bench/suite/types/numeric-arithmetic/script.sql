SELECT sum(n * n - n), sum(round(n / i, 6)), max(n % 7), min(trunc(-n, 1) + 0.5) FROM number;
