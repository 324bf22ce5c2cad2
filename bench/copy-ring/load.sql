COPY readings FROM 'files/readings.tsv';
