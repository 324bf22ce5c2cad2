SELECT pg_describe_object(classid, objid, 0), pg_identify_object(classid, objid, 0),
       pg_get_object_address(named.type, object_names, object_args)
  FROM addresses, pg_identify_object_as_address(classid, objid, 0) AS named;

COMMENT ON TABLE books IS 'in stock';
COMMENT ON COLUMN books.price IS 'before tax';
COMMENT ON CONSTRAINT books_pkey ON books IS 'the number on the spine';
COMMENT ON FUNCTION museum.area(museum.size) IS 'of the front';
COMMENT ON TYPE museum.era IS 'roughly';
COMMENT ON SCHEMA museum IS 'open daily';
COMMENT ON DATABASE postgres IS 'everything';
SELECT obj_description('books'::regclass, 'pg_class'), col_description('books'::regclass, 4),
       shobj_description(oid, 'pg_database')
  FROM pg_database WHERE datname = 'postgres';
COMMENT ON TABLE books IS NULL;
COMMENT ON COLUMN books.price IS NULL;
COMMENT ON DATABASE postgres IS NULL;
