SELECT m + m, m - m, m * s, m * i, m * b, m * r, m * d, s * m, i * m, b * m, r * m, d * m, m / s,
       m / i, m / b, m / r, m / d, m / m, m::numeric, n::money, i::money, b::money, cash_words(m)
  FROM number WHERE id <= 200;
SELECT sum(m), min(m), max(m) FROM number;
