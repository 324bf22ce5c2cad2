DO $$
<<block>>
DECLARE
    wanted CONSTANT int NOT NULL := 7;
    bought purchase%ROWTYPE;
    spent purchase.total%TYPE := 0;
    lines CURSOR FOR SELECT * FROM item WHERE purchase = wanted;
    seen bigint;
BEGIN
    SELECT * INTO bought FROM purchase WHERE id = wanted;
    GET DIAGNOSTICS seen = ROW_COUNT;
    CASE bought.status
        WHEN 'new', 'paid' THEN block.spent := bought.total;
        ELSE NULL;
    END CASE;
    FOR line IN lines LOOP
        spent := spent - line.cents / 100.0;
    END LOOP;
    LOOP
        seen := seen + 1;
        EXIT WHEN seen > 3;
    END LOOP;
    IF NOT found THEN
        RAISE WARNING 'purchase % has no lines', wanted;
    ELSIF spent IS NULL THEN
        RETURN;
    END IF;
END $$;
