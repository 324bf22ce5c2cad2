SELECT * FROM sorted_by_each_type;
-- Hashing a row calls the function of each field, as hash joins and hash partitions do.
SELECT sum(hash_record(r)), sum(hash_record_extended(r, 1))
  FROM (SELECT c_int2, c_int4, c_int8, c_float4, c_float8, c_numeric, c_text, c_bpchar, c_name,
               c_bytea, c_date, c_time, c_timetz, c_timestamp, c_timestamptz, c_interval, c_jsonb,
               c_range, c_multirange, c_ints, c_inet, c_macaddr, c_macaddr8, c_uuid, c_enum, c_bool,
               c_char, c_oid, c_tid, c_lsn, c_xid8, c_xid, c_cid, c_oidvector
          FROM assorted) AS r;
