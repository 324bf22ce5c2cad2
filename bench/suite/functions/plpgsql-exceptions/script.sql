SELECT count(parse_or_null(left(note, 2))) FROM purchase WHERE id <= 250;
CALL in_steps(50);
