SELECT 1 / (:clients = 3)::int;
