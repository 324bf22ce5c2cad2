SELECT xpath('/crate/@id', x), xpath_exists('//word', x), x IS DOCUMENT,
       xmlserialize(CONTENT xmlconcat(x, xmlcomment(w)) AS text), t.*
  FROM phrase,
       LATERAL (SELECT xmlelement(NAME crate, xmlattributes(id), xmlforest(w AS word, t AS line))
                OFFSET 0) AS s (x),
       XMLTABLE('/crate' PASSING x COLUMNS number int PATH '@id', word text) AS t
 WHERE id <= 40;
SELECT xmlagg(xmlparse(CONTENT '<w>' || w || '</w>')) FROM phrase WHERE id <= 40;
SELECT query_to_xml('SELECT * FROM moment WHERE id <= 20', true, false, '');
