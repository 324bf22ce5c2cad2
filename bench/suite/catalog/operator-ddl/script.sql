CREATE OPERATOR <<< (leftarg = int, rightarg = int, function = int4lt, commutator = >>>);
CREATE OPERATOR >>> (leftarg = int, rightarg = int, function = int4gt, commutator = <<<);
CREATE OPERATOR =~= (leftarg = int, rightarg = int, function = int4eq, commutator = =~=,
                     restrict = eqsel, join = eqjoinsel, hashes, merges);
ALTER OPERATOR <<< (int, int) SET (restrict = scalarltsel, join = scalarltjoinsel);
CREATE ACCESS METHOD tree TYPE INDEX HANDLER bthandler;
CREATE OPERATOR FAMILY spare USING tree;
CREATE OPERATOR CLASS spare FOR TYPE int USING tree FAMILY spare AS
    OPERATOR 1 <<<, OPERATOR 3 =~=, OPERATOR 5 >>>, FUNCTION 1 btint4cmp(int, int);
ALTER OPERATOR FAMILY spare USING tree ADD OPERATOR 1 < (int, int8), FUNCTION 1 (int, int8) btint48cmp;
ALTER OPERATOR FAMILY spare USING tree DROP OPERATOR 1 (int, int8), FUNCTION 1 (int, int8);
ALTER OPERATOR CLASS spare USING tree RENAME TO extra;
ALTER OPERATOR FAMILY spare USING tree SET SCHEMA attic;
CREATE OPERATOR CLASS extra FOR TYPE int USING hash AS OPERATOR 1 =~=, FUNCTION 1 hashint4;
CREATE OPERATOR CLASS extra FOR TYPE int[] USING gin AS OPERATOR 1 && (anyarray, anyarray),
    STORAGE int;
CREATE OPERATOR CLASS extra FOR TYPE point USING gist AS
    OPERATOR 15 <-> FOR ORDER BY float_ops;
CREATE OPERATOR CLASS extra FOR TYPE point USING spgist AS OPERATOR 1 <<;
DROP OPERATOR FAMILY extra USING hash;
DROP OPERATOR FAMILY extra USING gin;
DROP OPERATOR FAMILY extra USING gist;
DROP OPERATOR FAMILY extra USING spgist;
DROP OPERATOR CLASS extra USING tree;
DROP ACCESS METHOD tree CASCADE;
DROP OPERATOR <<< (int, int), >>> (int, int), =~= (int, int);
