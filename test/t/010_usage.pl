# Help, and the errors for a command line that is wrong.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Test::More;

new_home(cold => 1);

like(must_pgdyno('--version'), qr/^pgdyno \d/, 'version');
my @commands = must_pgdyno('--help') =~ /^  (\w+) /mg;
cmp_ok(scalar @commands, '>=', 5, 'the help lists the commands');
like(must_pgdyno($_, '--help'), qr/Example:\n  pgdyno $_/, "$_ has an example")
  for @commands;

fails_like([], 2, qr/no command/, 'no command');
fails_like(['biuld'], 2, qr/did you mean "build"/, 'misspelt command');
fails_like(['build'], 2, qr/too few.*\n.*usage/, 'missing argument');
fails_like([qw(build dyno --bogus)], 2, qr/--bogus/, 'unknown option');
fails_like([qw(build dyno:12)], 2, qr/pinned major versions are: 18 17 15/,
	'unknown major');
fails_like([qw(build nonsense)], 2, qr/is not a build/, 'unknown build');
fails_like([ 'build', temp_dir() ], 2, qr{bin/postgres" is missing},
	'empty directory');
fails_like([qw(replay copy-rnig)], 2, qr/did you mean "copy-ring"/,
	'misspelt replay');
fails_like([qw(replay copy-ring --size huge)], 2, qr/quick fit published/,
	'unknown size');
fails_like([qw(replay copy-ring --budget soon)], 2, qr/not a length of time/,
	'bad budget');
fails_like([qw(replay copy-ring --set fsync)], 2, qr/NAME=VALUE/, 'no value');
fails_like([qw(cluster create ../up)], 2, qr/cannot be the name/, 'bad name');
fails_like(['report'], 2, qr/no results yet/, 'empty store');
fails_like($_->[0], 2, qr/did you mean "$_->[1]"/, "@{ $_->[0] }")
  for [ [qw(cluster craete)], 'create' ], [ [qw(slurm stauts)], 'status' ], [ [qw(compare stock dynoo -w select-only)], 'dyno' ];
like(must_pgdyno(qw(help compare)), qr/pgdyno compare SPEC_A.*\[OPTION\.\.\.\]/, 'help on a command');
fails_like([qw(run stock -w select-only --sweep work_mem=)], 2, qr/needs values/, 'an empty sweep');
fails_like([qw(run stock -w select-only --budget 999h)], 2, qr/30 days/, 'an endless budget');
fails_like([ qw(bisect -w select-only --margin lots --builds), 'stock,dyno' ], 2, qr/not a percentage/, 'a bad margin');

my $replay = "[replay]\nformat = 1\nworkload = select-only\n[Size  Fit]\nrounds = 2\n[cell one]\n";
sub dry_run { return [ qw(replay --dry-run), spew(temp_dir() . '/replay.ini', $replay . $_[0]) ] }
like(must_pgdyno(@{ dry_run('') }), qr/1 cells/, 'a replay by its file, with a size in another case');
fails_like(dry_run($_->[0]), 2, $_->[1], $_->[0] =~ s/\n/ /gr)
  for [ "[column tps]\ndecimls = 1", qr/did you mean "decimals"/ ], [ "[needs]\ndisk_mb = 10GB", qr/not a number/ ],
  [ '[cel two]', qr/did you mean "cell"/ ], [ 'baseline = two', qr/needs a section \[cell two\]/ ];
fails_like([ qw(replay --dry-run), spew(temp_dir() . '/replay.ini', "[replay]\n$_->[0]\n") ], 2, $_->[1], $_->[0])
  for [ 'format = "1"', qr/format number is in quotes/ ], [ 'format = one', qr/"one" is not a format number/ ],
  [ 'formt = 1', qr/has no format number/ ];
ok(!-e "$ENV{PGDYNO_HOME}/builds", 'all that is found before anything is built');
like(must_pgdyno('replay'), qr/^copy-ring +how/m, 'replays are listed');

new_home(cold => 1, path => temp_dir() . "/o'clock");
fails_like([qw(cluster create x)], 2, qr/shell commands.*\n.*PGDYNO_HOME/,
	'a home that PostgreSQL cannot work in');

done_testing();
