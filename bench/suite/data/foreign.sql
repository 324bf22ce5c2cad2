-- Foreign tables over a file that is written from the shop's purchases.

\set path :files/purchase.csv
COPY (SELECT id, shopper, total FROM purchase WHERE id <= 2000) TO :'path' (FORMAT csv);

CREATE EXTENSION file_fdw;
CREATE SERVER disk FOREIGN DATA WRAPPER file_fdw;
CREATE FOREIGN TABLE archive (id int, shopper int, total numeric)
    SERVER disk OPTIONS (filename 'files/purchase.csv', format 'csv');
