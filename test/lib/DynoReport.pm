# What must hold for the reports of any result.
package DynoReport;

use strict;
use warnings FATAL => 'all';

use DynoBrowser;
use DynoTest;
use Exporter qw(import);
use JSON::PP qw(decode_json encode_json);
use Test::More;

our @EXPORT = qw(page_ok reports_ok exported);

# DAMAGE_TRIES=1000 makes a long search of it.
my $DAMAGE_TRIES = $ENV{DAMAGE_TRIES} // 15;

# The latest result, as "pgdyno export" has it
sub exported
{
	return decode_json(must_run('gzip', '-dc', must_pgdyno('export', '-o', temp_dir() . '/r.json.gz')));
}

# Leaves the latest result open in the browser. "titles" are charts that it must have.
sub page_ok
{
	my ($name, @titles) = @_;
	my $file = temp_dir() . '/report.html';
	is(pgdyno('report', '-o', $file)->{err}, '', "$name: HTML");
	in_browser(sub {
		browse($file);
		is(js('all("main > *")[0].tagName'), 'H1', '... has its verdict first');
		my $charts = js('all("figure:has(svg path)").map(figure => figure.firstChild.textContent).join("\n")');
		like($charts, qr/^\Q$_/m, "... has a chart of \"$_\"") for @titles;

		js('all("details").forEach(part => part.open = true)');
		for my $width (390, 1100)
		{
			set_window($width);
			cmp_ok(js('document.documentElement.scrollWidth'), '<=', $width, "... fits $width pixels");
			next unless $ENV{SCREENSHOTS};
			js('all("details.facts").forEach(part => part.open = false)');
			set_window($width, js('Math.min(document.documentElement.scrollHeight, 3500)'));
			screenshot("$ENV{SCREENSHOTS}/$name-$width.png");
		}
		is_deeply([ complaints(), requests() ], [], '... with no errors and no requests');
	});
	return;
}

# Changes one value, anywhere but among the many settings. Returns what it did.
sub damage
{
	my ($node) = @_;
	my @values = (undef, '', 'x', -1, 0, 1, 1e300, 2**40, [], {}, [ {} ], \1);
	for (my $path = '';;)
	{
		my @keys = ref $node eq 'HASH' ? grep { $_ ne 'in_effect' } sort keys %$node : keys @$node;
		my @inner = grep { ref(ref $node eq 'HASH' ? $node->{$_} : $node->[$_]) =~ /HASH|ARRAY/ } @keys;
		@keys = @inner if @inner && rand() < 0.6;
		return "$path: nothing" unless @keys;
		my $key = $keys[ rand @keys ];
		my $place = ref $node eq 'HASH' ? \$node->{$key} : \$node->[$key];
		$path .= "/$key";
		$node = $$place, next if ref($$place) =~ /HASH|ARRAY/ && rand() < 0.85;
		$$place = $values[ rand @values ];
		return "$path: " . encode_json([$$place]);
	}
}

sub damage_is_survived
{
	my ($export) = @_;
	my $file = temp_dir() . '/damaged.json';
	my @crashes;
	
	# Hundreds of settings would draw all the damage.
	my $count = 0;
	$_->{in_effect} = { work_mem => ++$count . 'MB' } for map { @{ $_->{sides} // [] } } @{ $export->{pgdyno_result}{cells} };
	my $text = encode_json($export);
	srand 1;
	for (1 .. $DAMAGE_TRIES)
	{
		my $copy = decode_json($text);
		my $what = damage($copy->{pgdyno_result});
		spew($file, encode_json($copy));
		for my $args ([ 'import', $file ], [qw(report --format html)], [qw(report --format csv)], [qw(list -n 1)], [ qw(report --reproduce), temp_dir() ])
		{
			my $job = pgdyno(@$args);
			push @crashes, "$what: @$args: $job->{status} $job->{err}" if $job->{status} > 2 || $job->{err} =~ /CRITICAL|Sanitizer|runtime error/;
			last if $job->{status} != 0;
		}
	}
	is_deeply(\@crashes, [], '... and no damage to it crashes pgdyno') or diag join "\n", @crashes;
	return;
}

# For the latest result: its page, and its way to another home.
sub reports_ok
{
	my ($name) = @_;
	my $formats = sub {
		[ map { must_pgdyno('report', '--format', $_) =~ s/"imported": .*|,\s+imported$//mr } qw(text mail json csv) ];
	};
	page_ok(@_);
	my $here = $formats->();
	my $export = exported();
	my $file = must_pgdyno('export', '-o', temp_dir() . '/result.json.gz');

	local $ENV{PGDYNO_HOME} = temp_dir();
	must_pgdyno('import', $file);
	is_deeply($formats->(), $here, "$name: an export reads the same elsewhere");
	damage_is_survived($export);
	return;
}

1;
