# shellcheck shell=sh
# The functions of run.sh, which repeats a benchmark with PostgreSQL's own
# programs. Run that as an ordinary user. Its clusters are made in a temporary
# directory, and listen only on a socket there.
#
# It measures each build once, one after the other, so run it several times
# before you trust a small difference. DURATION is the seconds for each
# pgbench run. Of the report's metrics, it gives only times and rates.

set -eu

DURATION=${DURATION:-10}
started_in=$PWD
plain_path=$PATH
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)

unset PGSERVICE PGHOSTADDR PGOPTIONS PGDATA
export LC_ALL=C PGHOST="$work" PGPORT=5432 PGUSER=postgres PGDATABASE=postgres PGPASSWORD=benchmark
REPLICA_PORT=5433
echo "$PGPASSWORD" >"$work/password"
mkdir "$work/files"
cd "$here/files"

die() {
	echo "run.sh: $*" >&2
	exit 1
}

# stop CLUSTER MODE
stop() {
	if [ -f "$work/$1/postmaster.pid" ]; then
		pg_ctl --silent -D "$work/$1" -m "$2" stop
	fi
}

stop_all() {
	stop replica immediate
	stop data immediate
}

trap 'stop_all; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# start CLUSTER PORT [LINE OF CONFIGURATION...]
start() {
	cluster=$1 port=$2
	shift 2
	printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$work'" \
		"port = $port" "include '$here/$conf'" "$@" >"$work/$cluster/run.conf"
	rm -f "$work/$cluster.log"
	pg_ctl --silent -D "$work/$cluster" -l "$work/$cluster.log" -t 3600 start ||
		die "$(cat "$work/$cluster.log")"
}

sql() {
	psql -X -q -A -t -v ON_ERROR_STOP=1 "$@"
}

# await PORT CONDITION
await() {
	until [ "$(sql -p "$1" -c "SELECT $2")" = t ]; do
		if grep -s -E 'ERROR|PANIC' "$work/replica.log" >&2; then
			exit 1
		fi
		sleep 0.01
	done
}

now_ms() {
	echo $(($(date +%s%N) / 1000000))
}

expect_builds() {
	[ $# -eq $(($1 + 1)) ] || die "give the bin directory of $1 build(s); see report.txt"
}

need() {
	[ -e "$1" ] || die "copy $1 into $PWD first; it was too large to include"
}

# use_build NAME BINDIR
use_build() {
	stop_all
	build=$1
	bindir=$(cd "$started_in" && cd "$2" && pwd)
	[ -x "$bindir/initdb" ] || die "$2 has no initdb"
	PATH=$bindir:$plain_path
}

# new_data CONFIGURATION [ARGUMENT OF INITDB...]
new_data() {
	conf=$1
	shift
	stop_all
	rm -rf "$work/data" "$work/saved"
	initdb -D "$work/data" -U postgres --pwfile "$work/password" --auth=trust \
		--encoding=UTF8 --locale=C --lc-messages=C --no-sync "$@" >/dev/null
	echo "include 'run.conf'" >>"$work/data/postgresql.conf"
	ln -s "$work/files" "$work/data/files"
	start data "$PGPORT"
}

# load FILE [ARGUMENT OF PSQL...]; a dump may name roles that do not exist
load() {
	file=./$1
	shift
	if pg_restore --list "$file" >/dev/null 2>&1; then
		pg_restore --no-owner --no-privileges -d postgres "$file"
	elif head -n 5 "$file" | grep -q '^-- PostgreSQL database.* dump'; then
		psql -X -q -o /dev/null -f "$file"
	else
		sql -o /dev/null -v files="$work/files" "$@" -c 'SET seed TO 0' -f "$file"
	fi
}

save_data() {
	stop data fast
	mv "$work/data" "$work/saved"
}

# begin LABEL CONFIGURATION
begin() {
	conf=$2
	stop_all
	rm -rf "$work/data" "$work/replica" "$work/replica.log"
	cp -R -P -p "$work/saved" "$work/data"
	start data "$PGPORT"
	printf '\n== %s: %s\n' "$build" "$1"
}

# run_pgbench CLIENTS ARGUMENT...
run_pgbench() {
	clients=$1
	shift
	pgbench --no-vacuum --random-seed=1 --client="$clients" -D clients="$clients" \
		--jobs="$(getconf _NPROCESSORS_ONLN)" "$@" >"$work/output"
	grep -E '^(number of|total number|latency|rate limit|average conn|tps)' "$work/output"
}

run_program() {
	began=$(now_ms)
	"$@" >/dev/null
	echo "time: $(($(now_ms) - began)) ms"
}

# pgbench cannot COPY from or to the client.
run_psql() {
	run_program sql "$@"
}

# This runs the queries too, since pgbench cannot only plan them.
prepare_planning() {
	sql -o /dev/null -c 'CREATE EXTENSION IF NOT EXISTS pg_stat_statements' \
		-c 'SELECT pg_stat_statements_reset()'
}

time_planning() {
	sql -c "SELECT format('planning time: %s ms for %s', round(mean_plan_time::numeric, 3), left(query, 40))
		FROM pg_stat_statements WHERE plans > 0 AND query !~ 'pg_stat_statements|pg_catalog'"
}

# Leaves a copy in "replica", and restarts with these lines of configuration.
copy_and_restart() {
	stop data fast
	cp -R -P -p "$work/data" "$work/replica"
	start data "$PGPORT" "$@"
}

conninfo() {
	echo "host=$work port=$PGPORT user=postgres dbname=postgres password=$PGPASSWORD"
}

# start_standby async|sync
start_standby() {
	if [ "$1" = sync ]; then
		copy_and_restart "synchronous_standby_names = '*'"
	else
		copy_and_restart
	fi
	touch "$work/replica/standby.signal"
	start replica "$REPLICA_PORT" "primary_conninfo = '$(conninfo)'" \
		'wal_receiver_create_temp_slot = on'
	await "$PGPORT" "count(*) > 0 FROM pg_stat_replication WHERE state = 'streaming'"
}

prepare_recovery() {
	copy_and_restart 'autovacuum = off' 'checkpoint_timeout = 1d' 'max_wal_size = 1TB'
}

# show_redo CLUSTER
show_redo() {
	grep -E 'redo (starts|done)|recovery stopping' "$work/$1.log"
}

time_recovery() {
	sql -o /dev/null -c 'SELECT pg_switch_wal()'
	stop data immediate
	start data "$PGPORT"
	show_redo data
}

prepare_replay() {
	prepare_recovery
}

time_replay() {
	sql -o /dev/null -c "SELECT pg_create_restore_point('benchmark')" -c 'SELECT pg_switch_wal()'
	stop data immediate
	rm -r "$work/replica/pg_wal"
	mv "$work/data/pg_wal" "$work/replica"
	touch "$work/replica/standby.signal"
	start replica "$REPLICA_PORT" "recovery_target_name = 'benchmark'"
	await "$REPLICA_PORT" 'pg_is_wal_replay_paused()'
	show_redo replica
}

prepare_decoding() {
	sql -c 'CREATE TABLE benchmark_done ()' -c 'CREATE PUBLICATION benchmark FOR ALL TABLES'
	prepare_recovery
	sql -o /dev/null -c "SELECT pg_create_logical_replication_slot('benchmark', 'pgoutput')"
}

finish_load() {
	sql -c 'SET synchronous_commit TO on' -c 'INSERT INTO benchmark_done DEFAULT VALUES'
}

time_decoding() {
	finish_load
	run_program sql -c "SELECT count(*) FROM pg_logical_slot_peek_binary_changes(
		'benchmark', NULL, NULL, 'proto_version', '1', 'publication_names', 'benchmark')"
}

prepare_apply() {
	prepare_decoding
}

time_apply() {
	finish_load
	start replica "$REPLICA_PORT" 'wal_retrieve_retry_interval = 100ms'
	sql -p "$REPLICA_PORT" -c "CREATE SUBSCRIPTION benchmark CONNECTION '$(conninfo)'
		PUBLICATION benchmark WITH (create_slot = false, copy_data = false)"
	run_program await "$REPLICA_PORT" 'count(*) > 0 FROM benchmark_done'
}
