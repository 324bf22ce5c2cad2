# With EXEC_BACKEND, each process attaches shared memory and loads pg_dyno anew.
use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoTest;
use Test::More;

my $home = new_home();

for my $major (@MAJORS)
{
	my $prefix = build_prefix("dyno:$major", '--cflags=-O0 -g0 -DEXEC_BACKEND');
	my $c = create_cluster("e$major", $prefix, qw(fsync=off dyno.count_acquisitions=on dyno.wal_insert_locks=3 dyno.trace=on));
	like(slurp('/proc/' . sql($c, "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'") . '/maps'),
		qr/pg_dyno\.so/, "$major: an auxiliary process has loaded pg_dyno");
	like(slurp("$prefix/bin/postgres"), qr/--fork/, "$major: the server starts its children with exec");

	must_run(pgbench($c, $prefix, qw(-i -q)));
	must_run(pgbench($c, $prefix, qw(-n -c 4 -t 50)));
	is(sql($c, 'CHECKPOINT', "SELECT string_agg(DISTINCT backend_type, ',') FROM pg_dyno_backend_lwlocks"
			  . " WHERE backend_type IN ('checkpointer', 'client backend')"),
		'checkpointer,client backend', "$major: backends and auxiliary processes count");
	cmp_ok(sql($c, "SELECT direct_commits + leader_commits + follower_commits FROM pg_dyno_procarray WHERE purpose = 'transaction_end'"),
		'>=', 200, "$major: the counts of processes that have exited remain");
	is(sql($c, "SELECT max(slot) FROM pg_dyno_wal_insert"), 2, "$major: the number of WAL insertion locks reaches them");
	must_pgdyno('cluster', 'stop', $c);
	unlike(slurp("$home/clusters/$c/server.log"), qr/terminated by signal/, "$major: no process crashed");
}

done_testing();
