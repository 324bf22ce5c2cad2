SELECT a << c, a <<= c, c >> a, c >>= a, a && c, ~a, a & c, a | c, a + 9, b - 9, a - c, abbrev(a),
       abbrev(c), broadcast(a), family(b), host(b), hostmask(a), netmask(a), masklen(c), network(b),
       set_masklen(a, 8), set_masklen(c, 8), text(a), a::cidr, inet_merge(a, c),
       inet_same_family(a, b), ~m, m & m, m | m, trunc(m), m::macaddr8::macaddr, ~e, e & e, e | e,
       trunc(e), macaddr8_set7bit(e)
  FROM host;
SELECT min(a), max(b) FROM host;
