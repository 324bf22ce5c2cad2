# With EXEC_BACKEND, each process attaches shared memory and loads pg_dyno anew.
use strict;
use warnings FATAL => 'all';

use DynoLocker;
use DynoTest;
use Test::More;

my $ADDR_NO_RANDOMIZE = 0x40000;

my $home = new_home();

for my $major (@MAJORS)
{
	my $prefix = build_prefix("dyno:$major", '--cflags=-O0 -g0 -DEXEC_BACKEND');
	my $c = create_cluster("e$major", $prefix, qw(fsync=off dyno.count_acquisitions=on dyno.wal_insert_locks=3 dyno.trace=on));
	my $checkpointer = sql($c, "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'");
	like(slurp("/proc/$checkpointer/maps"), qr/pg_dyno\.so/, "$major: an auxiliary process has loaded pg_dyno");
	ok(hex(slurp("/proc/$checkpointer/personality") =~ s/\n//r) & $ADDR_NO_RANDOMIZE, "$major: ASLR is off");
	like(slurp("$prefix/bin/postgres"), qr/--fork/, "$major: the server starts its children with exec");

	must_run(pgbench($c, $prefix, qw(-i -q)));
	must_run(pgbench($c, $prefix, qw(-n -c 4 -t 50)));

	# Backends that start together wait for locks while they attach.
	must_run(pgbench($c, $prefix, qw(-n -S -C -c 8 -j 8 -t 100)));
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
