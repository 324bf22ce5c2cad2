SELECT count(normalize(normalize(t, NFD), NFKC)), count(*) FILTER (WHERE t IS NFC NORMALIZED),
       count(*) FILTER (WHERE t IS NFD NORMALIZED), count(unistr(w || '\0301'))
  FROM phrase WHERE id <= 300;
