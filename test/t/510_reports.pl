# Reports: hostile text, terminals, list, export and import.
use strict;
use warnings FATAL => 'all';

use DynoBrowser;
use DynoRepo;
use DynoReport;
use DynoTest;
use IPC::Run ();
use JSON::PP qw(decode_json encode_json);
use List::Util qw(max);
use Test::More;

my $repo = new_repo();
my $home = new_home();
my $stock = build_prefix('stock');
my $dir = temp_dir();

# Its parts would act in a spreadsheet, HTML, gnuplot and a terminal.
my $markup = q{=1+1 <img src=x id=planted> "'`touch ran` &amp; @0@};
my $hostile = "$markup\e[31m\a";

sub stays_text
{
	my ($name, @titles) = @_;
	chdir $dir;
	page_ok($name, @titles);
	in_browser(sub {
		like(js('document.body.innerText'), qr/\Q$markup/, '... shows the text');
		is(js('all("#planted").length'), 0, '... and makes no markup of it');
	});
	ok(!-e 'ran', '... nor a command');
	unlike(must_pgdyno(@$_), qr/[\e\a]/, "... and \"@$_\" has no control characters")
	  for ['list'], map { [ 'report', '--format', $_ ] } qw(text mail csv html);
	return;
}

my $workload = "$dir/$hostile";
spew("$workload/query.sql", "SELECT \$\$</script>$hostile\$\$;");
spew("$workload/workload.ini", "[workload]\nformat = 1\nscripts = query.sql\n");
my @brief = qw(--round 20ms --budget 1ms);
must_pgdyno('run', $stock, '-w', $workload, '--clients', '1,2', '--explain', @brief);
stays_text('run', 'Transactions per second');

my $csv = spew("$dir/samples.csv", must_pgdyno(qw(report --format csv)) . "\n");
like(must_run('sqlite3', ':memory:', ".import --csv $csv s", "SELECT label, side, tps > 0 FROM s WHERE purpose = 'measure' AND clients = '2'"),
	qr/\A'\Q$markup\E.*, 2 clients\|A\|1\z/, 'in CSV it is one field, and no formula');

must_pgdyno('compare', $stock, $stock, qw(-w select-only --sweep), 'application_name=<b>,@1@`touch ran`', @brief);
reports_ok('sweep', 'Transactions per second');
in_browser(sub { like(js('all("figure svg")[0].textContent'), qr/<b>.*\@1\@`touch ran`/s, 'names in a chart are text') });

sub on_terminal
{
	local @ENV{qw(TERM LC_ALL COLUMNS NO_COLOR)} = ('xterm', 'C.UTF-8', '', '');
	local %ENV = (%ENV, @_);
	IPC::Run::run([ $PGDYNO, 'report' ], '>pty>', \my $out) or die "report: $?";
	utf8::decode($out);
	return $out =~ tr/\r//dr;
}

my $good = git(qw(rev-parse HEAD));
commit($hostile, knob(200));
new_home(cold => 1);
must_pgdyno('bisect', '--repo', $repo, '--good', $good, qw(--bad master --metric knob --round 10ms --explain -w), knob_workload());
stays_text('hostile-bisect');
like(must_pgdyno('report'), qr/What differs between \w+ \(A\) and \w+ \(B\)/, 'a bisect explains its change');

like(on_terminal(), qr/\e\[1;33mCommit/, 'a terminal gets colour');
unlike(on_terminal(@$_), qr/\e/, "... but not with $_->[0]") for [ NO_COLOR => 1 ], [ TERM => 'dumb' ];

$ENV{PGDYNO_HOME} = $home;
is_deeply([ grep { length > 40 && s/'.*'/quoted/r =~ / \S+ (?!\\$)/ } split /\n/, on_terminal(COLUMNS => 40, NO_COLOR => 1) ], [], 'a narrow window');

my @listed = @{ pgdyno_json(qw(list --json))->{results} };
is_deeply([ map { "$_->{kind} $_->{status}" } @listed ], [ 'compare complete', 'run complete' ], 'list has the newest first');
like(must_pgdyno(qw(list -n 1)), qr/\A$listed[0]{id} +compare +It is not clear(?!.* run )/s, '... with its verdict');
my $forge = "UPDATE summary SET entry = json_set(entry, '\$.summary', 'stored') WHERE result = '$listed[0]{id}';";
for my $case ([ '', 'stored', 'a summary comes from the store' ],
	[ "UPDATE summary SET program = 'older'", $listed[0]{summary}, '... unless another program made it' ],
	[ "UPDATE summary SET entry = 'damaged'", $listed[0]{summary}, '... or it is damaged' ],
	[ 'UPDATE result SET status = status', $listed[0]{summary}, '... or its result has changed' ],
	[ 'UPDATE cell SET description = description', $listed[0]{summary}, '... or a cell has' ])
{
	my ($change, $summary, $name) = @$case;
	store_query("$forge $change");
	is(pgdyno_json(qw(list --json))->{results}[0]{summary}, $summary, $name);
}

my $export = exported();
my $file = must_pgdyno('export', $listed[1]{id});
is($file, "pgdyno-$listed[1]{id}.json.gz", 'an export is named after its result');
like(pgdyno('import', $file)->{err}, qr/in the store already/, '... and is not imported twice');
pop @{ $export->{pgdyno_result}{cells} };
isnt(must_pgdyno('import', spew('fewer.json', "\xEF\xBB\xBF" . encode_json($export))), $listed[0]{id}, 'another state of a result gets another id');
is(@{ pgdyno_json('report', $listed[0]{id}, qw(--format json))->{cells} }, 2, '... and overwrites nothing');

fails_like([ 'import', spew('cut.gz', substr slurp($file), 0, 500) ], 2, qr/cut short/, 'half an export');
fails_like([ 'import', $csv ], 2, qr/not an exported result/, 'a report');
fails_like([ 'import', spew('new.json', encode_json({ %$export, format => 99 })) ], 2, qr/format 99/, 'a later format');

{
	local $ENV{PATH} = temp_dir();
	my $job = pgdyno('report', $listed[0]{id}, qw(--format html));
	like("$job->{status} $job->{err}", qr/^0 .*no charts.*gnuplot/s, 'without gnuplot there is a page, and a warning');
}

done_testing();
