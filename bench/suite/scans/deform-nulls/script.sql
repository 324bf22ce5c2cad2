SELECT sum(c32), count(c20) FROM sparse;
SELECT sum(grade), count(remark) FROM altered;
