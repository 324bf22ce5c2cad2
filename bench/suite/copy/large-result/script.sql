SELECT * FROM mixed;
