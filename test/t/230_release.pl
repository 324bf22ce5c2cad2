# release:X.Y, with a stand-in for micromamba that installs our stock build.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Test::More;

my $stock = build_prefix('stock');
my $home = new_home(cold => 1);
my $bin = temp_dir();
spew("$bin/micromamba", <<"END", 0755);
#!$^X
open(my \$log, '>>', '$bin/calls') or die;
print \$log "\@ARGV\\n";
my (\$prefix) = map { \$ARGV[ \$_ + 1 ] } grep { \$ARGV[\$_] eq '--prefix' } 0 .. \$#ARGV;
mkdir \$prefix;
die "nothing provides \$ARGV[-1]\\n" if \$ARGV[-1] ne 'postgresql==18.1';
exec 'cp', '-a', '$stock/.', \$prefix;
END

{
	local $ENV{PATH} = temp_dir();
	fails_like([qw(build release:18.1)], 1, qr/micromamba, mamba or conda.*\n.*https:/, 'no installer');
}
$ENV{PATH} = "$bin:$ENV{PATH}";
fails_like([qw(build release:18)], 2, qr/major and minor/, 'no minor');
fails_like([ 'build', "release:$_" ], 2, qr/too old; pgdyno needs PostgreSQL 13/, "release:$_") for qw(10.5 9.6.24 12);
fails_like([qw(build release:18.1 --assert)], 2, qr/already built/, 'build options');

my $prefix = must_pgdyno(qw(build release:18.1));
ok(-x "$prefix/bin/postgres", 'a release is installed');
like(slurp("$bin/calls"), qr/--override-channels --channel conda-forge/, '... from conda-forge alone');
is(pgdyno_json(qw(run release:18.1 -w select-only --round 50ms --budget 1ms --json))->{cells}[0]{build}{spec},
	'release:18.1', '... and can be measured');
is(slurp("$bin/calls") =~ tr/\n//, 1, 'it was installed once');

fails_like([qw(build release:17.99)], 1, qr/nothing provides/, "a missing release, try $_") for 1, 2;

done_testing();
