COPY integers TO '/dev/null';
