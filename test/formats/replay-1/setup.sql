CREATE TABLE visit (n int);
CREATE TABLE start ();
