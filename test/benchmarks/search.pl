# pgdyno search between releases, and on patches that hurt a rare case.
# Usage: make benchmark-search [ARGS="PART..."] [BUDGET=TIME]
#
# All the parts together take about five hours, and need the machine to themselves.
use strict;
use warnings FATAL => 'all';

use DynoPlant;
use DynoTest;

# Each saves some work in most cases. The pattern is for the rare case's query.
my %PATCHES = (
	'no check for sorted input' =>
	  [ qr/ORDER BY|DISTINCT|GROUP BY|INDEX|UNION|OVER/i, 'src/include/lib/sort_template.h' => sub { s/presorted = 1;\n\tfor \(pm = a \+ ST_POINTER_STEP;/presorted = 0;\n\tfor (pm = a + n * ST_POINTER_STEP;/ } ],
	'no hashing of IN lists' =>
	  [ qr/\b(IN|ANY|ALL)\b/i, 'src/backend/optimizer/util/clauses.c' => sub { s/if \(nitems >= MIN_ARRAY_SIZE_FOR_HASHED_SAOP\)/if (nitems >= 100000)/g } ],
	'no bitmap paths for a long OR' =>
	  [ qr/\bOR\b/i, 'src/backend/optimizer/path/indxpath.c' => sub { s/^(generate_bitmap_or_paths\(.*?if \(!restriction_is_or_clause\(rinfo\))/$1 || list_length(((BoolExpr *) rinfo->orclause)->args) > 3/ms } ],
	'no pruning among few partitions' =>
	  [ qr/WHERE|\bON\b/i, 'src/backend/partitioning/partprune.c' => sub { s/if \(!enable_partition_pruning \|\| clauses == NIL\)/if (!enable_partition_pruning || clauses == NIL || rel->nparts < 5)/ } ],
	'no index for min() under a WHERE' =>
	  [ qr/\b(min|max)\b/i, 'src/backend/optimizer/plan/planagg.c' => sub { s/if \(parse->cteList\)/if (parse->cteList || parse->jointree->quals)/ } ]);

new_home();
chdir temp_dir();

sub search
{
	my ($budget, @args) = @_;
	my $result = pgdyno_json('search', @args, qw(--accept-minor --json --budget), $ENV{BUDGET} // $budget);
	my $tried = $result->{tried};
	printf "  %s: %d statements in %.0f s; %d leads followed in %.0f s, %d waiting; %d findings\n", "@args" =~ s{/\S*/}{}gr,
	  @$tried{qw(statements screening_seconds followed following_seconds)}, $result->{waiting}, scalar @{ $result->{findings} };
	return @{ $result->{findings} };
}

sub show
{
	my ($finding, $remark) = @_;
	printf "    %s%s: %.300s\n", $finding->{speed_ratio} ? sprintf('%.3gx', 1 / $finding->{speed_ratio}) : $finding->{verdict}, $remark // '',
	  $finding->{query_sql} =~ s/\s+/ /gr;
	print map { "        $_\n" } split /\n/, $finding->{setup_sql} if $ENV{SETUPS};
	return;
}

# It is mended if 18.6 is at least twice as fast as 18.0.
sub run_releases
{
	my ($seed) = @_;
	for my $finding (search('20m', qw(release:17.10 release:18.0 --seed), $seed))
	{
		my $later = $finding->{speed_ratio}
		  && pgdyno_json(qw(compare release:18.0 release:18.6 --round 0.1s --margin 25 --budget 10s --json -w), $finding->{directory})->{cells}[0];
		show($finding, $later && $later->{verdict} eq 'faster' && $later->{speed_ratio} >= 2 ? sprintf(', MENDED by %.3gx', $later->{speed_ratio}) : undef);
	}
	return;
}

sub run_patches
{
	for my $name (sort keys %PATCHES)
	{
		my ($pattern, %edit) = @{ $PATCHES{$name} };
		print "  $name\n";
		show($_, $_->{query_sql} =~ $pattern ? ', AS EXPECTED' : undef) for search('5m', 'stock', 'stock+' . make_patch(%edit));
	}
	return;
}

run_parts(
	(map { my $seed = $_; ("releases-$seed" => sub { run_releases($seed) }) } 1 .. 3),
	'minor-gains' => sub { show($_) for search('20m', qw(release:17.5 release:17.4)) },
	'major-gains' => sub { show($_) for search('20m', qw(release:18.6 release:17.10)) },
	null => sub { show($_) for search('1h', qw(stock stock)) },
	patches => \&run_patches,
	latest => sub { show($_) for search('1h', qw(stock:17 stock)) });
