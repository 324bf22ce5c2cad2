/*
 * scratch.c
 *	  The tables that exist only while a test runs.
 *
 * Each has an automatic dependency on the extension.  That tells ours from
 * any that a user put in the schema, and lets DROP EXTENSION remove those
 * that a crash left.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_extension.h"
#include "commands/extension.h"
#include "dyno_bench.h"
#include "nodes/makefuncs.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/snapmgr.h"

Oid
scratch_oid(const char *name)
{
	return RangeVarGetRelid(makeRangeVar(DYNO_BENCH, pstrdup(name), -1),
							AccessShareLock, false);
}

/* Autovacuum stays away, or it would visit some samples and not others. */
void
scratch_create(const char *name, const char *columns)
{
	ObjectAddress table;
	ObjectAddress extension;

	sql_run(psprintf("CREATE TABLE %s (%s) WITH (autovacuum_enabled = off)",
					 quote_qualified_identifier(DYNO_BENCH, name), columns));

	ObjectAddressSet(table, RelationRelationId, scratch_oid(name));
	ObjectAddressSet(extension, ExtensionRelationId,
					 get_extension_oid(DYNO_BENCH, false));
	recordDependencyOn(&table, &extension, DEPENDENCY_AUTO);
	CommandCounterIncrement();
}

static ObjectAddresses *
find_tables(void)
{
	ObjectAddresses *tables = new_object_addresses();
	Relation catalog = table_open(DependRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(ExtensionRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber,
				F_OIDEQ, ObjectIdGetDatum(get_extension_oid(DYNO_BENCH, true)));
	scan = systable_beginscan(catalog, DependReferenceIndexId, true, NULL,
							  lengthof(keys), keys);
	while ((tuple = systable_getnext(scan)) != NULL)
	{
		Form_pg_depend row = (Form_pg_depend) GETSTRUCT(tuple);
		ObjectAddress table = {row->classid, row->objid, 0};

		if (row->classid == RelationRelationId &&
			row->deptype == DEPENDENCY_AUTO)
			add_exact_object_address(&table, tables);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return tables;
}

/* Uses no SQL, so that no event trigger runs in a backend that is exiting. */
void
scratch_drop_all(void)
{
	ObjectAddresses *tables;

	PushActiveSnapshot(GetTransactionSnapshot());
	tables = find_tables();
	performMultipleDeletions(tables, DROP_CASCADE,
							 PERFORM_DELETION_INTERNAL |
								 PERFORM_DELETION_QUIETLY);
	free_object_addresses(tables);
	PopActiveSnapshot();
	CommandCounterIncrement();
}
