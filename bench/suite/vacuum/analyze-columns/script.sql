ANALYZE assorted, halves;
VACUUM pg_statistic, pg_statistic_ext_data;
