BEGIN;
SET CONSTRAINTS booking_seat_key DEFERRED;
INSERT INTO booking SELECT id, int4range(id * 10, id * 10 + 5) FROM task WHERE id <= 60;
UPDATE booking SET seat = seat + 1;
COMMIT;
DELETE FROM booking;
VACUUM (TRUNCATE off, INDEX_CLEANUP on) booking;
