# What upstream's history and a hacker's clone may lack: views, make targets, C23 and files.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoTest;
use Test::More;

my $repo = new_repo();
my $stock = build_prefix('stock');
my $start = git(qw(rev-parse HEAD));
my $dir = temp_dir();
new_home(cold => 1);

# Returns the metrics of index lookups, on a server whose catalogs were changed.
sub metrics_after
{
	my ($change) = @_;
	my $setup = spew("$dir/setup.sql", "CREATE TABLE t AS SELECT 1 AS k; CREATE INDEX ON t (k); SET allow_system_table_mods = on; $change");
	return pgdyno_json('run', $stock, '--setup', $setup, '-c', 'SELECT k FROM t WHERE k = 1', qw(--set enable_seqscan=off --round 50ms --budget 1ms --json))
	  ->{cells}[0]{metrics};
}

for my $case (
	[ q{}, qw(wal_records evictions data_bytes) ],
	[ 'DROP VIEW pg_stat_io', 'wal_records' ],
	[ 'ALTER VIEW pg_stat_io RENAME object TO io_object', 'wal_records' ],
	[ 'ALTER VIEW pg_stat_io RENAME write_time TO later', qw(wal_records data_bytes) ],
	[ 'ALTER VIEW pg_stat_wal RENAME wal_records TO later', qw(evictions data_bytes) ])
{
	my ($change, @known) = @{$case};
	my $metrics = metrics_after($change);
	is_deeply([ grep { defined $metrics->{$_} } qw(wal_records evictions data_bytes) ], \@known, "the counters after: $change");
}
my $metrics = metrics_after(<<'END');
ALTER FUNCTION pg_stat_get_blocks_fetched RENAME TO pg_stat_get_idx_blocks_fetched;
CREATE FUNCTION pg_catalog.pg_stat_get_blocks_fetched(oid) RETURNS bigint RETURN 0;
END
cmp_ok($metrics->{index_buffer_requests}, '>=', $metrics->{transactions}, 'a counter that has moved does not read as zero');

sub knob_of
{
	my ($revision, $clone, @options) = @_;
	my $job = pgdyno('build', "git:$revision", '--repo', $clone, @options);
	chomp(my $prefix = $job->{out});
	return ($job->{status} == 0 && slurp("$prefix/share/postgresql.conf.sample") =~ /(\d+)\n\z/ ? $1 : 'none', $job->{err});
}

my $makefile = slurp("$repo/Makefile");
my $old_makefile = $makefile =~ s/^(\S*world)-bin:/$1: $1-doc-recurse/mgr . <<'END';
.PHONY: world-doc-recurse install-world-doc-recurse
world-doc-recurse install-world-doc-recurse:
	false
END
commit('Have no world-bin', knob(200), Makefile => $old_makefile, 'GNUmakefile.in' => $old_makefile);
is((knob_of('HEAD', $repo))[0], 200, 'a tree without world-bin is built, and its documentation is not');

{
	local $ENV{CC} = spew("$dir/c23", qq{#!/bin/sh\nexec cc -std=gnu2x "\$@"\n}, oct 755);
	commit(
		'Need C17',
		'GNUmakefile.in' => undef,
		configure => slurp("$repo/configure") . qq{for word; do case \$word in CC=* | CFLAGS=*) echo "\$word" ;; esac; done >flags\n},
		Makefile => "include flags\n" . $makefile =~ s/cc -c/\$(CC) \$(CFLAGS) -c/r,
		'knob.c' => (knob(300))[1] . "#if __STDC_VERSION__ > 201710\n#error too new\n#endif\n");
	is((knob_of('HEAD', $repo))[0], 300, 'a compiler that defaults to C23 is asked for C17');
	like((knob_of('HEAD', $repo, '--cflags=-std=gnu2x'))[1], qr/#error too new/, '... unless the flags name a standard');
	local $ENV{CC} = 'cc -std=gnu2x';
	like((knob_of('HEAD', $repo))[1], qr/#error too new/, '... or CC does');
}

sub shallow_clone
{
	my $clone = temp_dir();
	must_run(qw(git clone --quiet --depth 1), "file://$repo", $clone);
	return $clone;
}
git('tag', 'REL_1', $start);
is((knob_of($_, shallow_clone()))[0], 100, "a shallow clone fetches $_") for $start, 'REL_1', 'HEAD~2';
like((knob_of('nosuch', shallow_clone()))[1], qr/trying to fetch it.*no commit "nosuch"/s, '... but not what does not exist');
my $bisected = pgdyno(qw(bisect --good REL_1 --bad HEAD -c SELECT --round 10ms --budget 1ms --json --repo), shallow_clone());
like($bisected->{err}, qr/lacks commits between the ends; fetching/, 'a bisect deepens it, after saying so');
like($bisected->{out}, qr/"candidates": 2\b/, '... and so has every commit between the ends');

my $clone = "$dir/partial";
git(qw(config uploadpack.allowFilter true));
must_run(qw(git clone --quiet --filter=blob:none --origin upstream), "file://$repo", $clone);
my $refs = must_run('git', '-C', $clone, 'show-ref');
my ($knob, $said) = knob_of($start, $clone);
is($knob, 100, 'a partial clone gives an old commit');
like($said, qr/fetching the files .* lacks, 3 in all, from upstream/, '... after saying what it fetches');
is(must_run('git', '-C', $clone, 'show-ref'), $refs, '... and keeps its refs');
rename $repo, "$repo.gone" or die "rename: $!\n";
is((knob_of($start, $clone))[0], 100, '... and needs the remote only once');
like((knob_of('HEAD^', $clone))[1], qr/could not fetch the files.*git fetch upstream/s, 'a remote that cannot be reached is named');

done_testing();
