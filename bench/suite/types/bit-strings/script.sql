SELECT x & y, x | y, x # y, ~x, x << 3, x >> 3, x || y, length(y), octet_length(y), bit_count(x),
       substring(x FROM 3 FOR 9), substring(x FROM 9), position(B'101' IN x), get_bit(x, 5),
       set_bit(x, 5, 1), overlay(x PLACING B'11' FROM 4), overlay(x PLACING B'11' FROM 4 FOR 6),
       x::int4, x::int8, id::bit(12), id::int8::bit(40), x::bit(8), y::varbit(8)
  FROM token;
