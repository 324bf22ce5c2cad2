INSERT INTO visit VALUES (:step);
