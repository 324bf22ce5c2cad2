CREATE COLLATION IF NOT EXISTS any_case
    (provider = icu, locale = '@colStrength=secondary', deterministic = false);
