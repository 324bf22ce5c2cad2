SELECT count(convert_from(convert_to(t, e), e)), sum(length(convert(b, 'UTF8', e), e))
  FROM phrase, unnest('{LATIN1, LATIN9, WIN1252, GB18030, EUC_JP}'::name[]) AS e
 WHERE id <= 100;
SELECT count(convert_from(convert_to(repeat('山川 ', 8) || id, e), e))
  FROM phrase, unnest('{SJIS, BIG5, GBK, UHC, EUC_KR, EUC_CN, EUC_TW}'::name[]) AS e
 WHERE id <= 50;
SET client_encoding = LATIN1;
SELECT t FROM phrase WHERE id <= 300;
RESET client_encoding;
