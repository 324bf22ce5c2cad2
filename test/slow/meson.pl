# The real source under meson: our patches and modules, relinking, and validate.
use strict;
use warnings FATAL => 'all';

use DynoPlant;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

new_home();
my @meson = qw(--build-system meson --cflags=-O0);

create_cluster('meson', build_prefix('dyno', @meson));
is(sql('meson', q{LOAD 'dyno_bench'}, 'SELECT count(*) > 0 FROM pg_dyno_procarray'), 't', 'our modules are built, and load');

my $module = make_patch('src/pl/plpgsql/src/pl_exec.c' => sub { add_instructions('plpgsql_exec_function', 7) });
my $result = pgdyno_json(qw(compare dyno dyno --round 20ms --budget 1ms --json -c), 'DO $$ BEGIN END $$', '--patch-b', $module, @meson);
is($result->{cells}[0]{failed_side}, undef, 'a patched module is measured');
is_deeply([ grep { $_->{kind} eq 'layout' } @{ $result->{warnings} } ], [], '... on relinked servers');

my $patch = make_patch(
	'src/backend/utils/adt/cash.c' => sub { s/"zero", "one"/"zero", "won"/ },
	'src/backend/parser/gram.y' => sub { $_ .= "#ifdef WIN32\nextern int added;\n#endif\nextern int also_added;\n" },
	'src/backend/executor/execMain.c' => sub { add_instructions('standard_ExecutorEnd', 7) });
$result = decode_json(pgdyno(qw(validate --base stock --no-measure --json), $patch, @meson)->{out});
is_deeply([ map { [ @{$_}{qw(suite name on_base)}, scalar $_->{diff} =~ /^\+.*\bwon\b/mi ] } @{ $result->{tests}{failures} } ],
	[ [ qw(src/test/regress money passes), 1 ] ], 'validate finds the test that a patch breaks');
cmp_ok($result->{tests}{suites}{"src/test/$_"}{passed}, '>', 100, "... and has run $_") for qw(regress isolation);
is_deeply([ map { [ @{$_}{qw(file condition certain)} ] } @{ $result->{build}{not_compiled} } ],
	[ [ 'src/backend/parser/gram.y', '#ifdef WIN32', JSON::PP::true ] ], '... and knows what was not compiled');
ok((grep { $_->{name} eq 'standard_ExecutorEnd' && $_->{tested} } @{ $result->{coverage}{functions} }), '... and what the tests ran');

done_testing();
