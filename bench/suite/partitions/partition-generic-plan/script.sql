\set id random(0, 49)
SET plan_cache_mode = force_generic_plan;
SELECT amount FROM ledger WHERE id = :id;
