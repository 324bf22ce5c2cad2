# Runs the commands of doc/guide.md as they stand there. The user's clone and
# SQL are stand-ins, and a wrapper keeps the measuring short.
use strict;
use warnings FATAL => 'all';


use DynoRepo;
use DynoTest;
use Test::More;

my $stock = build_prefix('stock');
my $repo = new_repo();
commit('Add tests', map { (suite($_, 'one'), test($_, 'one', '\echo 1', "1\n")) } qw(regress isolation));
commit('Take few statistics', knob(1));
git(qw(tag REL_17_0));
commit('Take more statistics', knob(100));
git(qw(tag REL_18_0));
new_home();


my $user = temp_dir();
mkdir "$user/src";
symlink $repo, "$user/src/postgresql";
git(qw(checkout --quiet --detach));
commit('Take fewer again', knob(2));
spew("$user/thread.mbox", git(qw(format-patch -v2 -1 --stdout)) . "\n");
spew("$user/my.patch", git(qw(diff HEAD~)) . "\n");
spew("$user/setup.sql", 'CREATE TABLE t AS SELECT generate_series(1, 200000) AS n;');
spew("$user/query.sql", 'ANALYZE t;');
spew("$user/bin/pgdyno", <<"END", 0755);
#!/bin/sh
case \$1:\$2 in
build:* | cluster:create) set -- "\$@" --accept-minor ;;
doctor:) set -- "\$@" --budget 1ms ;;
bisect:--resume) ;;
bisect:* | compare:*) set -- "\$@" --round 50ms ;;
validate:*) set -- "\$@" --round 50ms --expose '$stock' ;;
esac
exec '$PGDYNO' "\$@"
END

my %outcomes = (
	'Measure a patch' => qr/\AB is faster than A.*What differs/s,
	'Make a test cluster' => qr/bulkwrite +\| +\d+.*^test +running/ms,
	'Bisect a regression' => qr/^Commit \w+ "Take more statistics" is slower.*What differs/ms,
	'Validate a mailed patch' => qr/v2, 1 patch.*0 failed.*query.sql, 1 client +faster/s);
my %sections = slurp("$TOP/doc/guide.md") =~ /^## (.*)\n((?s:.*?))(?=^## |\z)/mg;
is_deeply([ sort keys %sections ], [ sort keys %outcomes ], 'the guide has the four jobs');
for my $name (slurp("$TOP/doc/guide.md") =~ /^## (.*)/mg)
{
	my $job = run('env', '-C', $user, "HOME=$user", "PATH=$user/bin:$stock/bin:$ENV{PATH}", 'sh', '-ec', join '', ($sections{$name} =~ /^    (.*\n)/mg));
	is($job->{status}, 0, $name) or diag $job->{err};
	like($job->{out}, $outcomes{$name}, '... ends as it says');
}
ok(-s "$user/$_", "$_ is there") for qw(my-patch.html reply.txt);

done_testing();
