SELECT md5(b), md5(t), sha224(b), sha256(b), sha384(b), sha512(b), decode(encode(b, 'hex'), 'hex'),
       decode(encode(b, 'base64'), 'base64'), decode(encode(b, 'escape'), 'escape'), length(b),
       b || b, substr(b, 3, 9), substr(b, 9), position('\x20' IN b), btrim(b, 'T'), ltrim(b, 'T'),
       rtrim(b, 's'), overlay(b PLACING 'xy' FROM 2), overlay(b PLACING 'xy' FROM 2 FOR 5),
       get_byte(b, 1), set_byte(b, 1, 0), get_bit(b, 9), set_bit(b, 9, 1), bit_count(b)
  FROM phrase WHERE id <= 200;
SELECT length(string_agg(b, '\x00')) FROM phrase;
