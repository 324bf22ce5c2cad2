-- With limits, the server counts the sessions as each one starts.
CREATE ROLE guest LOGIN CONNECTION LIMIT 50;
ALTER DATABASE postgres CONNECTION LIMIT 50;
