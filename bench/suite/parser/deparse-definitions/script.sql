SELECT pg_get_viewdef('many_expressions'), pg_get_viewdef('many_clauses', true),
       pg_get_viewdef('paired'::regclass, 60);
SELECT pg_get_functiondef(f), pg_get_function_arguments(f), pg_get_function_result(f),
       pg_get_function_identity_arguments(f), pg_get_function_sqlbody(f)
  FROM unnest('{many_changes, with_a, doubled}'::regproc[]) AS f;
SELECT pg_get_ruledef(oid), pg_get_ruledef(oid, true)
  FROM pg_rewrite WHERE ev_class = 'paired'::regclass;
SELECT pg_get_indexdef(indexrelid), pg_get_indexdef(indexrelid, 1, true)
  FROM pg_index WHERE indrelid = 'event'::regclass;
SELECT pg_get_constraintdef(oid)
  FROM pg_constraint WHERE conrelid IN ('t2'::regclass, 'reading_1'::regclass) AND contype <> 'n';
SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgname = 'watch';
SELECT pg_get_statisticsobjdef(oid), pg_get_statisticsobjdef_expressions(oid) FROM pg_statistic_ext;
SELECT pg_get_expr(polqual, polrelid) FROM pg_policy;
