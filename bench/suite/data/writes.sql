-- Tables for scripts that change rows.  Each script leaves as many rows as it found, and those that
-- leave dead rows for VACUUM end with one, so that the cost stays the same from run to run.

CREATE TABLE counter (id int PRIMARY KEY, hits bigint NOT NULL, label text) WITH (fillfactor = 40);
INSERT INTO counter SELECT i, 0, 'counter ' || i FROM generate_series(1, 500) AS i;

CREATE TABLE task (id int PRIMARY KEY, due int NOT NULL, label text);
CREATE INDEX ON task (due);
INSERT INTO task SELECT i, i, 'task ' || i FROM generate_series(1, 300) AS i;

CREATE TABLE incoming AS SELECT i AS id, i % 7 AS hits FROM generate_series(301, 700) AS i;

CREATE TABLE author (id int PRIMARY KEY);
CREATE TABLE book (
    id int PRIMARY KEY,
    author int NOT NULL REFERENCES author ON DELETE CASCADE ON UPDATE CASCADE,
    editor int REFERENCES author ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX ON book (author);
CREATE INDEX ON book (editor);

CREATE TABLE invoice (
    id bigint GENERATED ALWAYS AS IDENTITY,
    net numeric(10, 2) NOT NULL CHECK (net >= 0),
    rate int NOT NULL DEFAULT 20 CHECK (rate BETWEEN 0 AND 100),
    gross numeric GENERATED ALWAYS AS (net * (100 + rate) / 100) STORED,
    notes text[] DEFAULT '{}'
);

CREATE TABLE booking (
    seat int UNIQUE DEFERRABLE,
    during int4range,
    EXCLUDE USING gist (during WITH &&)
);

CREATE TABLE balance (id int PRIMARY KEY, amount int, version int) WITH (fillfactor = 40);
INSERT INTO balance SELECT i, 0, 0 FROM generate_series(1, 200) AS i;
CREATE TABLE batch (id int, amount int);

CREATE FUNCTION next_version() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF tg_op = 'DELETE' THEN
        RETURN old;
    END IF;
    new.version := coalesce(old.version, 0) + 1;
    RETURN new;
END $$;
CREATE FUNCTION check_amount() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    ASSERT new.amount IS NULL OR new.amount >= 0, tg_table_name;
    RETURN NULL;
END $$;
CREATE TRIGGER stamp BEFORE INSERT OR UPDATE OR DELETE ON balance
    FOR EACH ROW EXECUTE FUNCTION next_version();
CREATE TRIGGER verify AFTER UPDATE OF amount ON balance
    FOR EACH ROW WHEN (new.amount <> old.amount) EXECUTE FUNCTION check_amount();
CREATE TRIGGER announce BEFORE INSERT OR UPDATE OR DELETE ON balance
    FOR EACH STATEMENT EXECUTE FUNCTION check_amount();

CREATE VIEW statement AS SELECT id, amount, version FROM balance;
CREATE TRIGGER instead INSTEAD OF INSERT OR UPDATE OR DELETE ON statement
    FOR EACH ROW EXECUTE FUNCTION next_version();

CREATE FUNCTION check_batch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF tg_op = 'UPDATE' THEN
        PERFORM sum(n.amount - o.amount) FROM changed n JOIN previous o USING (id);
    ELSE
        EXECUTE 'SELECT sum(amount) FROM changed';
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER inserted AFTER INSERT ON batch
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION check_batch();
CREATE TRIGGER updated AFTER UPDATE ON batch
    REFERENCING OLD TABLE AS previous NEW TABLE AS changed EXECUTE FUNCTION check_batch();
CREATE TRIGGER deleted AFTER DELETE ON batch
    REFERENCING OLD TABLE AS changed EXECUTE FUNCTION check_batch();

-- These tables stay unvacuumed while empty, so that the planner assumes that they have rows.
VACUUM (FREEZE, ANALYZE) counter, task, incoming, balance;
