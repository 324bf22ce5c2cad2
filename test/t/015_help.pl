# The man page, completion, suggestions, and the commands that the manual shows.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use File::Basename qw(dirname);
use Test::More;
use Text::ParseWords qw(shellwords);

new_home(cold => 1);
my @commands = must_pgdyno('--help') =~ /^  (\w+) /mg;

my $man = run(qw(man --warnings -l), dirname($PGDYNO) . '/obj/pgdyno.1');
is($man->{err}, '', 'the man page has no warnings');
like($man->{out}, qr/^ +pgdyno $_\b/m, "... and has $_") for @commands, 'cluster psql';
like($man->{out}, qr/--boot-hook.*PGDYNO_HOME.*125/s, '... options, the environment and exit statuses');

sub complete
{
	return must_run('bash', '-c', '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _pgdyno pgdyno "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}"',
		"$TOP/config/completion.bash", $PGDYNO, @_);
}

mkdir "$ENV{PGDYNO_HOME}/$_" for qw(clusters clusters/mine);
is(complete(@$_[ 1 .. $#$_ ]), $_->[0], "completing @$_[1 .. $#$_]")
  for [ 'replay report', 'rep' ], [ '--patch --patch-a --patch-b', qw(compare --pat) ], [ '--port', qw(cluster create --po) ],
  [ 'select-one select-only', qw(run dyno -w sel) ], [ 'scans sorts', qw(survey a b --area s) ], [ 'copy-ring', qw(replay co) ], [ 'start stop', qw(cluster st) ],
  [ 'mine', qw(cluster psql m) ], [ 'html', qw(report --format h) ], [ '', qw(run dyno --script d) ];

fails_like([qw(compare --marjin=1)], 2, qr/did you mean "--margin"/, 'a misspelt option');

# Options are read in order, so --help is reached only if all before it exist.
my (@shown, @wrong);
for my $page (glob "'$TOP'/README.md '$TOP'/doc/*.md")
{
	push @shown, (slurp($page) =~ s/\\\n//gr) =~ m{^    (?:\./)?pgdyno (\w.*?)(?: +#.*| &&.*| -- .*| [|>].*)?$}mg;
}
for my $command (@shown)
{
	my $job = pgdyno(shellwords($command), '--help');
	push @wrong, "$command: $job->{err}" if $job->{status} != 0;
}
cmp_ok(scalar @shown, '>', 30, 'the manual shows commands');
is_deeply(\@wrong, [], '... and all their options exist') or diag @wrong;

my $reference = slurp("$TOP/doc/commands.md");
is_deeply([ grep { $reference !~ /`$_\b/ } @commands ], [], 'the reference has every command');
is_deeply([ grep { $reference !~ /`$_`/ } map { slurp($_) =~ /g_getenv\("(PGDYNO_\w+)"\)/g } glob "'$TOP'/src/*/*.c" ], [], '... and every variable');

my @broken;
for my $page (glob "'$TOP'/README.md '$TOP'/doc/*.md")
{
	for my $link (slurp($page) =~ /\]\((?!https?:)(.*?)\)/g)
	{
		my ($file, $anchor) = split /#/, $link;
		my $path = $file ? dirname($page) . "/$file" : $page;
		push @broken, "$page: $link" if !-e $path
		  || $anchor && !grep { $anchor eq lc =~ s/[^\w -]//gr =~ tr/ /-/r } slurp($path) =~ /^#+ (.*)/mg;
	}
}
is_deeply(\@broken, [], 'every link in the manual leads somewhere') or diag join "\n", @broken;

done_testing();
