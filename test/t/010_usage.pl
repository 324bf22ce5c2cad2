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
fails_like([qw(build dyno:12)], 2, qr/pinned major versions are: 18 15/,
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
like(must_pgdyno('replay'), qr/^copy-ring +how/m, 'replays are listed');

new_home(cold => 1, path => temp_dir() . "/o'clock");
fails_like([qw(cluster create x)], 2, qr/shell commands.*\n.*PGDYNO_HOME/,
	'a home that PostgreSQL cannot work in');

done_testing();
