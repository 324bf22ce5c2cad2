# Runs the commands of doc/questions.md, with options added that keep them short.
use strict;
use warnings FATAL => 'all';

use DynoQuestions qw(questions new_user_dir commit_extension tag_extension);
use DynoTest;
use JSON::PP qw(decode_json);
use List::Util qw(first);
use Test::More;

my $TRANSACTIONS = 5000;

new_home();
my ($stock, $dyno) = map { build_prefix($_) } qw(stock dyno);
my $dir = new_user_dir(20_000, old => $stock, new => $dyno, v1 => $dyno, v3 => $stock);
chdir $dir or die "chdir: $!\n";
commit_extension('myext', 'The first version', 1);
tag_extension('myext', 'v1');
commit_extension('myext', 'Tidy up', 2);
my $culprit = commit_extension('myext', 'Check more', 3_000_000);
commit_extension('myext', 'Tidy up again', 3_000_001);
tag_extension('myext', 'v2');

sub metric
{
	my ($document, $name, $side) = @_;
	return $document->{cells}[0]{sides}[ $side // 1 ]{metrics}{$name};
}

sub is_whole
{
	my ($document, $reason) = @_;
	is($document->{cells}[0]{method}, 'whole', '... is not run in slices');
	return like($document->{cells}[0]{reason}, $reason, '... and says why');
}

sub reads_wal
{
	my ($document, $text, $stage) = @_;
	is_deeply([ @{ $document->{cells}[0] }{qw(timed load_transactions)} ], [ $stage, $TRANSACTIONS ], "... times $stage of the load");
	cmp_ok(metric($document, 'load_wal_bytes'), '>', 1e7, '... whose WAL it has');
	cmp_ok(abs(metric($document, 'load_wal_bytes', 0) / metric($document, 'load_wal_bytes') - 1), '<', 0.01, '... alike on both sides');
	return like($text, qr/^$stage of simple-update, 1 client\s+inconclusive +[\d.,]+ ms +[\d.,]+ ms/m, '... and is reported as a time');
}

# A pattern that picks one command, and what its JSON and its text must show
my @checks = (
	[
		qr/--queries/ => sub {
			my ($document, $text, $job) = @_;
			is_deeply([ map { $_->{label} } @{ $document->{cells} } ], [ map { "$_.sql" } 1 .. 10 ], '... has a cell for each, in order');
			is(scalar(() = $job->{err} =~ /preparing the data/g), 2, '... loads the data once for each side');
			like($text, qr/^10\.sql +inconclusive +[\d.]+ ms +[\d.]+ ms.*\ngeo\. mean +inconclusive +[\d.]+x/m, '... gives times and their mean');
		}
	],
	[ qr/FROM t'$/ => sub { is($_[0]{cells}[0]{label}, 'SELECT count(*) FROM t', '... is named after the query') } ],
	[
		qr/new .*--job create-index/ => sub {
			is(metric($_[0], 'transactions'), 1, '... runs once');
			unlike($_[1], qr/\btps\b/, '... and is not reported as a rate');
		}
	],
	[ qr/--job vacuum/ => sub { is(metric($_[0], 'write_transactions'), 0, '... does not measure the DELETE') } ],
	[
		qr/planning_ms/ => sub {
			ok(metric($_[0], 'planning_ms') > 0 && metric($_[0], 'planning_ms') < metric($_[0], 'mean_ms'), '... is a part of the latency');
			like($_[1], qr/were\s+not\s+executed/, '... says that nothing was executed');
		}
	],
	[ qr/--connect$/ => sub { cmp_ok(metric($_[0], 'connect_ms'), '<', metric($_[0], 'mean_ms'), '... counts connecting as latency') } ],
	[ qr/--auth/ => sub { like($_[1], qr/^B: .*initdb --auth-local=scram-sha-256/m, '... names the method') } ],
	[ qr/--max-tries/ => sub { like($_[1], qr/^retries +[\d.,]+ +[\d.,]+$/m, '... shows the retries') } ],
	[
		qr/--rate/ => sub {
			is($_[0]{metric}, 'p50_ms', '... compares latency');
			cmp_ok(metric($_[0], 'lag_ms'), '<', metric($_[0], 'mean_ms'), '... of which the lag is a part');
			is_whole($_[0], qr/schedule/);
		}
	],
	[ qr/peak_memory/ => sub { cmp_ok(metric($_[0], 'peak_memory_bytes'), '>', 20_000 * 60, '... holds the sorted rows') } ],
	[ qr/--data-checksums/ => sub { is_deeply($_[0]{cells}[0]{sides}[0]{initdb_args}, ['--data-checksums'], '... is recorded') } ],
	[ qr/--locale/ => sub { ok(!grep({ $_->{kind} =~ /identical|defaults/ } @{ $_[0]{warnings} }), '... is a difference that was chosen') } ],
	[ qr/--measure recovery/ => sub { reads_wal(@_[ 0, 1 ], 'recovery'); is_whole($_[0], qr/only once/) } ],
	[ qr/--measure replay/ => sub { reads_wal(@_[ 0, 1 ], 'replay'); is_whole($_[0], qr/only once/) } ],
	[ qr/--measure decoding/ => sub { reads_wal(@_[ 0, 1 ], 'decoding') } ],
	[ qr/--measure apply/ => sub { reads_wal(@_[ 0, 1 ], 'apply'); is_whole($_[0], qr/only once/) } ],
	[
		qr/--standby/ => sub {
			cmp_ok(metric($_[0], 'standby_cpu_seconds'), '>', 0, '... has a standby at work');
			is_whole($_[0], qr/standby/);
		}
	],
	[
		qr/--extension-b/ => sub {
			is_deeply([ map { $_->{kind} } grep { $_->{kind} =~ /results|identical/ } @{ $_[0]{warnings} } ], ['results'], '... gives each side its own version');
			like($_[1], qr/^B: .*the extension myext at \w{12}$/m, '... and names it');
		}
	],
	[
		qr/^bisect/ => sub {
			is_deeply([ map { $_->{first} } @{ $_[0]{changes} } ], [$culprit], '... finds the commit');
			like($_[1], qr/the time went from .*--extension-b myext\@$culprit/s, '... and says how to measure it again');
		}
	],
	[ qr/--program/ => sub { cmp_ok(metric($_[0], 'rows_read') / metric($_[0], 'transactions'), '>', 20_000, '... dumps the table') } ],
	[ qr/copy\.sql/ => sub { is_deeply([ @{ $_[0]{cells}[0] }{qw(driver method)} ], [qw(pgdyno slices)], '... is run by our own driver') } ],
	[
		qr/master=/ => sub {
			is_deeply([ map { "@{ $_->{names} }" } @{ $_[0]{cells} } ], [ 'master v1', 'master v2', 'master v3' ], '... has each against the first');
			like($_[1], qr/^v1: select-only.*\nv2: select-only.*\nv3: select-only/m, '... in one table');
		}
	]);

for my $question (questions())
{
	my $line = $question->{line};
	my $check = first { $line =~ $_->[0] } @checks;
	my @words = @{ $question->{words} };
	push @words, qw(--transactions), $TRANSACTIONS if $line =~ /--measure/;
	push @words, qw(-D scale=1) if $line =~ /tpcb-like/;

	# A standby gets nothing until the WAL writer has woken.
	push @words, '--round', $line =~ /--standby/ ? '1s' : '30ms';
	my $job = pgdyno(@words, qw(--no-relink --json), $line =~ /^bisect/ ? qw(--margin 20) : qw(--budget 1ms));
	is($job->{status}, 0, $line) or diag $job->{err};
	$check->[1]->(decode_json($job->{out}), must_pgdyno('report'), $job) if $job->{status} == 0;
}

done_testing();
