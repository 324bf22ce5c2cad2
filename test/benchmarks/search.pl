# pgdyno search between releases, and on patches that hurt a rare case.
# Usage: make benchmark-search [ARGS="PART..."] [BUDGET=TIME] [KEEP=DIR]
#
# All the parts together take about four hours. KEEP is a directory for each
# search's JSON and findings.
use strict;
use warnings FATAL => 'all';

use DynoPlant;
use DynoTest;
use JSON::PP qw(decode_json encode_json);
use List::Util qw(first);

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

# The same outside the planner. The first changes no function.
my %EXECUTOR_PATCHES = (
	'one cached regular expression' => [ qr/~|regexp|similar|substring/i, 'src/backend/utils/adt/regexp.c' => sub { s/(#define MAX_CACHED_RES\s+)32/${1}1/ } ],
	'a hash of only the start of a text' =>
	  [ qr/GROUP BY|DISTINCT|JOIN|\bIN\b|UNION|INTERSECT|EXCEPT|hash|ANY|EXISTS/i, 'src/backend/access/hash/hashfunc.c' => sub { s/^(hashtext\(.*?hash_any\(.*?)VARSIZE_ANY_EXHDR\(key\)/$1Min(VARSIZE_ANY_EXHDR(key), 64)/ms } ],
	'no skip table for a search in a text' =>
	  [ qr/strpos|position|replace|split_part|string_to/i, 'src/backend/utils/adt/varlena.c' => sub { s/hptr \+= state->skiptable\[\(unsigned char\) \*hptr & skiptablemask\];/hptr++;/ && s/if \(len1 >= len2 && len2 > 1.*\)/if (false)/ } ]);

new_home();
chdir($ENV{KEEP} // temp_dir()) or die "could not enter KEEP: $!";

# Returns the simplest finding of each group.
sub search
{
	my ($name, $budget, @args) = @_;
	my $result = pgdyno_json('search', @args, '-o', $name, qw(--accept-minor --json --budget), $ENV{BUDGET} // $budget);
	my $tried = $result->{tried};
	my @simplest = grep { !$_->{like} } @{ $result->{findings} };
	spew("$name.json", encode_json($result));
	printf "  %s: %d statements in %.0f s; %d leads followed in %.0f s, %d waiting; %d findings in %d groups\n", $name,
	  @$tried{qw(statements screening_seconds followed following_seconds)}, $result->{waiting}, scalar @{ $result->{findings} }, scalar @simplest;
	return @simplest;
}

sub show
{
	my ($finding, $remark) = @_;
	printf "    %s, %s [%s]%s: %.300s\n", $finding->{folder}, $finding->{speed_ratio} ? sprintf('%.3gx', 1 / $finding->{speed_ratio}) : $finding->{verdict},
	  $finding->{error} // join(', ', @{ $finding->{symptoms} }), $remark // '', $finding->{query_sql} =~ s/\s+/ /gr;
	return;
}

sub is_mended_in
{
	my ($release, $finding) = @_;
	my $result = run($PGDYNO, 'compare', 'release:18.0', "release:$release", qw(--round 50ms --margin 25 --budget 5s --json -w), $finding->{directory});
	my $cell = decode_json($result->{out})->{cells}[0];
	return $cell->{verdict} eq 'faster' && $cell->{speed_ratio} >= 2;
}

# Findings that different releases mend have different causes.
sub run_releases
{
	my ($seed) = @_;
	for my $finding (search("releases-$seed", '20m', qw(release:17.10 release:18.0 --seed), $seed))
	{
		my $is_mended = $finding->{speed_ratio} && $finding->{speed_ratio} <= 0.5 && is_mended_in('18.6', $finding);
		show($finding, $is_mended ? ', MENDED in ' . ((first { is_mended_in($_, $finding) } qw(18.2 18.4)) // '18.6') : undef);
	}
	return;
}

sub run_patches
{
	my (%patches) = @_;
	for my $name (sort keys %patches)
	{
		my ($pattern, %edit) = @{ $patches{$name} };
		show($_, $_->{query_sql} =~ $pattern ? ', AS EXPECTED' : undef) for search($name =~ s/\W+/-/gr, '2m', 'stock', 'stock+' . make_patch(%edit));
	}
	return;
}

run_parts(
	(map { my $seed = $_; ("releases-$seed" => sub { run_releases($seed) }) } 1 .. 3),
	'minor-gains' => sub { show($_) for search('minor-gains', '5m', qw(release:17.5 release:17.4)) },
	'major-gains' => sub { show($_) for search('major-gains', '5m', qw(release:18.6 release:17.10)) },
	null => sub { show($_) for search('null', '1h', qw(stock stock)) },
	patches => sub { run_patches(%PATCHES) },
	'executor-patches' => sub { run_patches(%EXECUTOR_PATCHES) },
	latest => sub { show($_) for search('latest', '1h', qw(stock:17 stock)) });
