# The two promises: what programs rely on stays, and what was stored still opens.
# Never edit a file in test/formats to make this pass.
use strict;
use warnings FATAL => 'all';

use DynoSpecimens;
use DynoTest;
use JSON::PP qw(decode_json);
use Scalar::Util qw(looks_like_number);
use Test::More;

my $formats = "$TOP/test/formats";
my $home = new_home();
chdir temp_dir();

my %now = map { $_ => 1 } interface(make_specimens());
my @gone = grep { !$now{$_} } split /\n/, slurp("$formats/interface.txt");
is_deeply(\@gone, [], 'no option, JSON field, setting, view or function has gone') or diag join "\n", @gone;

# Where a document has lost or changed what it had. Sentences may be reworded.
sub changes
{
	my ($path, $old, $new) = @_;
	return () if $path =~ /\.(text|warnings|imported)$/;
	return $path if ref $old ne ref $new || defined $old != defined $new;
	return map { changes("$path.$_", $old->{$_}, $new->{$_}) } sort keys %$old if ref $old eq 'HASH';
	return (@$old == @$new ? () : $path), map { changes("$path\[$_]", $old->[$_], $new->[$_]) } keys @$old if ref $old eq 'ARRAY';
	return !defined $old || $old eq $new || looks_like_number($old) && abs($old - $new) <= 1e-6 * abs $old ? () : $path;
}

ok(-e "$formats/store-@{[ store_query('PRAGMA user_version') ]}.sql", "today's store has a fixture");
my $inputs = store_query(q{SELECT quote(plan -> '$.inputs') FROM result ORDER BY number DESC LIMIT 1});
my $documents;
for my $dump (glob "'$formats'/store-*.sql")
{
	my ($name) = $dump =~ /(store-\d+)/;
	$documents = decode_json(slurp($dump =~ s/sql$/json/r));
	local $ENV{PGDYNO_HOME} = temp_dir();
	store_query(".read '$dump'");
	is_deeply([ changes($_, $documents->{$_}, pgdyno_json(qw(report --format json), $documents->{$_}{id})) ], [], "$name: $_ opens whole")
	  for sort keys %$documents;

	# A journal goes on only with its own builds, so it is told that these are they.
	my $journal = $documents->{journal};
	store_query("UPDATE result SET plan = json_set(plan, '\$.directory', '.', '\$.inputs', json($inputs)) WHERE id = '$journal->{id}'");
	my $result = pgdyno_json(qw(bisect --json --resume), $journal->{id});
	is_deeply([ @$result{qw(id verdict rounds)}, $result->{path}[0]{rounds} ], [ $journal->{id}, 'same', 8, $journal->{rounds} ],
		"$name: its journal resumes, and keeps its rounds");
}

for my $export (glob "'$formats'/export-*.json")
{
	my $cell = pgdyno_json(qw(report --format json), must_pgdyno('import', $export))->{cells}[0];
	is_deeply([ $cell->{verdict}, 2 * $cell->{rounds} ], [ 'slower', scalar @{ decode_json(slurp($export))->{pgdyno_result}{cells}[0]{samples} } ],
		$export =~ s{.*/}{}r . ' opens whole');
}

for my $name (qw(track-1 search-1))
{
	my $document = pgdyno_json(qw(report --format json), must_pgdyno('import', "$formats/$name.json"));
	is_deeply([ changes($name, decode_json(slurp("$formats/$name.document.json")), $document) ], [], "$name opens whole");
}

my $prefix = build_prefix('dyno');
my $replay = pgdyno_json('replay', "$formats/replay-1", '--json', '--build', $prefix);
is_deeply([ map { "$_->{label} @{ $_->{metrics} }{qw(transactions share memory_mb)} [@{ $_->{published} }]" } @{ $replay->{cells} } ],
	[ 'small 5 0.2 2 [1 3]', 'large 10 0.7 8 []' ], 'replay-1 has its cells');
my ($more, $most, $then) = @{ $replay->{findings} };
is("@$more{qw(outcome ratio)} $most->{cell} $then->{speed_up}", 'higher 4 large 3', '... and its findings');
is_deeply([ map { "$_->{settings}{geqo} $_->{metrics}{transactions}" } @{ pgdyno_json('run', $prefix, '-w', "$formats/workload-1", qw(--json --budget 1ms))->{cells} } ],
	[ 'on 3', 'off 3' ], 'workload-1 has its cells');

must_pgdyno(qw(cluster stop example));
for my $record (glob "'$formats'/cluster-*.json")
{
	spew("$home/clusters/example/cluster.json", slurp($record) =~ s/"prefix": "\K[^"]*/$prefix/r);
	must_pgdyno(qw(cluster start example));
	is(sql('example', 'SHOW dyno.trace'), 'on', $record =~ s{.*/}{}r . ' starts with its settings');
	must_pgdyno(qw(cluster stop example));
}

# Perfetto reads these, and we only write them.
sub kinds_of_event { return [ sort keys %{ { map { join(' ', $_->{ph}, sort keys %$_) => 1 } @{ $_[0]{traceEvents} } } } ] }
my $trace = decode_json(must_run(qw(gzip -dc trace.json.gz)));
is_deeply(kinds_of_event($trace), kinds_of_event(decode_json(slurp("$formats/trace-$trace->{pgdyno}{format}.json"))), "a trace has the events of its format");

done_testing();
