# --build-system meson: building, relinking and testing.
# The source is a stand-in, with the real meson, ninja and pg_regress.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

my $repo = new_repo();
my $stock = build_prefix('stock');
my $before_meson = git(qw(rev-parse HEAD));
new_home(cold => 1);

# The server is our stock one, linked anew with a file and an archive of this tree.
my $objects = join ', ', map { /^_/ ? "'$stock/lib/layout/$_'" : /^-l/ ? "'$_'" : () } @{ decode_json(slurp("$stock/lib/layout/link.json"))->{argv} };
my $meson = <<"END";
project('postgresql', 'c',
  version: '18.0', meson_version: '>=0.54')
if get_option('lz4').enabled()
  add_project_arguments('-DUSE_LZ4', language: 'c')
endif
subdir('src/backend')
meson.add_install_script('install')
test('tmp_install', find_program('meson'), args: ['install', '--no-rebuild'], suite: 'setup', priority: 100, is_parallel: false,
  env: {'DESTDIR': meson.build_root() / 'tmp_install'})
alias_target('testprep', server)
subdir('src/test/regress')
END
my $backend = <<"END";
scanner = custom_target('scan', input: 'scan.l', output: 'scan.c', command: ['flex', '-o', '\@OUTPUT\@', '\@INPUT\@'])
server = executable('postgres', 'mark.c', link_with: static_library('thin', 'thin.c', scanner), link_args: [$objects],
  export_dynamic: true, install: true)
END
my $regress = <<"END";
wrap = [find_program('wrap').path(), '--basedir', meson.build_root(), '--srcdir', meson.current_source_dir(), '--testgroup', 'regress', '--testname']
out = meson.build_root() / 'testrun/regress/regress'
test('regress/regress', find_program('sh'), args: wrap + ['regress', '--', '$stock/lib/pgxs/src/test/regress/pg_regress', '--outputdir', out,
  '--temp-instance', out / 'tmp_check', '--bindir', meson.build_root() / 'tmp_install/usr/local/pgsql/bin', 'one', 'two'])
foreach name : ['passes', 'pauses', 'skips']
  test('regress/' + name, find_program('sh'), protocol: 'tap', args: wrap + [name, '--', 'perl', meson.current_source_dir() / 't' / name + '.pl'])
endforeach
END
my %options = (feature => [qw(zlib readline icu lz4 tap_tests)], boolean => [qw(rpath cassert)], string => [qw(ssl pgport)]);
my $mark = <<'END';
#include <stdlib.h>
extern int thin(void);
const char mark[] = "mark 1";
__attribute__((constructor)) static void
start(void)
{
	/* PLAIN */
	if (thin())
	{
		/* NEVER */
	}
#ifdef WIN32
	/* WINDOWS */
#endif
}
END
commit(
	'Add meson',
	'meson.build' => $meson,
	'meson_options.txt' => join(q{}, map { option_lines($_) } sort keys %options),
	'src/backend/meson.build' => $backend,
	'src/backend/Makefile' => "OBJS = mark.o thin.o scan.o\n",
	'src/backend/mark.c' => $mark,
	'src/backend/thin.c' => "int thin(void) { return 0; }\n",
	'src/backend/scan.l' => "%option noyywrap nounput noinput\n%%\n",
	'src/test/regress/meson.build' => $regress,
	'src/test/regress/Makefile' => "TAP_TESTS = 1\n",
	'src/test/regress/wrap' => qq{#!/bin/sh\nmkdir -p "\$2/testrun/\$6/\$8" && cd "\$4" && shift 9 && exec "\$@"\n},
	'src/test/regress/t/passes.pl' => 'print "1..1\nok\n";',
	'src/test/regress/t/pauses.pl' => "# As if it sent SIGSTOP\nexit 1;",
	'src/test/regress/t/skips.pl' => 'print "1..0 # Skipped\n";',
	test('regress', 'one', '\echo 1', "1\n"),
	test('regress', 'two', '\echo 2', "2\n"),
	install => <<"END");
#!/bin/sh
cd '$stock' && cp -a --parents share lib/*.so* bin/initdb bin/psql bin/pgbench bin/pg_ctl "\$MESON_INSTALL_DESTDIR_PREFIX"
END

sub option_lines
{
	my ($type) = @_;
	return map { "option('$_', type: '$type')\n" } @{ $options{$type} };
}

sub build
{
	my ($revision, @more) = @_;
	my $job = pgdyno('build', "git:$revision", '--repo', $repo, @more);
	chomp($job->{prefix} = $job->{out});
	($job->{mark}) = slurp("$job->{prefix}/bin/postgres") =~ /mark (\d)\0/ if $job->{status} == 0;
	return $job;
}

my @meson = qw(--build-system Meson);
my $job = build('HEAD', @meson, qw(--assert --cflags=-DOWN --configure-arg=--with-lz4 --configure-arg=--with-pgport=5 --configure-arg=-Dssl=own));
my $log = slurp("$job->{prefix}/../build.log");
like($log, qr/^ +$_$/m, "meson is given $_") for 'cassert +: true', 'lz4 +: enabled', 'icu +: disabled', 'pgport +: 5', 'ssl +: own', 'c_args +: -O2 .* -DOWN';
is(build('HEAD', @meson)->{mark}, 1, 'meson builds');
is(build('HEAD')->{mark}, undef, '... only if it is asked for');
like(build($before_meson, @meson)->{err}, qr/has no meson.build, so it is built with autoconf.*\bbuilt/s, '... and the tree has it');
fails_like([ qw(build git:HEAD --build-system cmake --repo), $repo ], 2, qr/cmake.*meson/s, 'an unknown build system');
fails_like([ qw(build git:HEAD --configure-arg=-Dlz4=enabled --repo), $repo ], 2, qr/option of meson/, "meson's option for configure");
fails_like([ qw(build git:HEAD --configure-arg=--with-nosuch --repo), $repo, @meson ], 1, qr/ERROR: Unknown options?: "nosuch"/, 'an unknown option');

my $with_both = git(qw(rev-parse HEAD));
commit('Drop configure', configure => undef, 'src/backend/mark.c' => $mark =~ s/mark 1/mark 2/r);
$job = build('HEAD');
is("$job->{mark} @{[ $job->{err} =~ /(incrementally)/ ]}", '2 incrementally', 'a tree with no configure gets meson, which rebuilds what changed');
like(build(commit('An old major', 'meson.build' => $meson =~ s/18\.0/12.4/r))->{err}, qr/PostgreSQL 12;/, '... and has its version read');

sub compare
{
	my @args = @_;
	my $compared = pgdyno(qw(compare -c SELECT --round 10ms --budget 1ms --json --repo), $repo, @args);
	my $result = decode_json($compared->{out} || die "$compared->{err}\n");
	return ($compared->{err}, join q{ }, grep { /^(?:layout|configure)$/ } map { $_->{kind} } @{ $result->{warnings} });
}
is((compare("git:$with_both", 'git:HEAD^', @meson))[1], q{}, 'its builds are relinked');
is(scalar(grep { /thin\.c\.o$/ } @{ decode_json(slurp("$job->{prefix}/lib/layout/link.json"))->{argv} }), 1, '... with the members of thin archives');
my ($said, $warnings) = compare("git:$before_meson", 'git:HEAD^');
like($said, qr/cannot be relinked \(the command that links its server was not seen\).*preparing the data/s, 'a build that cannot be is named before measuring');
like($warnings, qr/configure/, '... and so are different build systems');

git('reset', '--quiet', '--hard', $with_both);

sub validate
{
	my ($files, @args) = @_;
	git(qw(checkout --quiet --detach master));
	commit('Change', %{$files});
	my $validated = pgdyno(qw(validate --json --repo), $repo, '--expose', $stock, @args, git('format-patch', '-o', temp_dir(), 'master'));
	git(qw(checkout --quiet master));
	my $result = decode_json($validated->{out} || die "$validated->{err}\n");
	return { %{$result}, reply => must_pgdyno('report') =~ s/\s+/ /gr };
}

my $result = validate(
	{
		'src/backend/mark.c' => $mark =~ s{/\* [A-Z]+ \*/}{srand(1);}gr,
		'src/backend/scan.l' => "%option noyywrap nounput noinput\n%%\na ;\n",
		'src/backend/Makefile' => "OBJS = mark.o thin.o scan.o added.o\n",
		'src/backend/added.c' => "int added;\n",
		test('regress', 'two', '\echo 2', "3\n")
	},
	@meson,
	qw(--no-measure --tests world));
is($result->{verdict}, 'fails tests', 'validate runs meson test');
is_deeply($result->{tests}{suites}, { 'src/test/regress' => { passed => 2, failed => 1 } }, '... and counts scripts and TAP files');
is_deeply([ map { [ @{$_}{qw(name on_base)}, $_->{diff} =~ /^-3\n\+2$/m ] } @{ $result->{tests}{failures} } ], [ [ 'two', 'passes', 1 ] ], '... with the diff of one that fails');
is_deeply([ @{ $result->{tests}{left_out} }, map { $_->{name} } @{ $result->{tests}{skipped} } ], [qw(src/test/regress/t/pauses.pl t/skips.pl)], '... and those that did not run');
is("@{ $result->{build}{compiled} }", 'src/backend/mark.c src/backend/scan.l', 'it knows what was compiled');
is_deeply([ map { [ @{$_}{qw(file condition certain)} ] } @{ $result->{build}{not_compiled} } ],
	[ [ 'src/backend/added.c', undef, JSON::PP::true ], [ 'src/backend/mark.c', '#ifdef WIN32', JSON::PP::true ] ], '... and what was not');
like($result->{reply}, $_, "the reply has $_")
  for qr/The build system was meson/, qr/in meson test/, qr{not used by the meson build, and were not checked: src/backend/Makefile},
  qr{adds files to the make build that no meson.build beside them names: src/backend/added\.c\.}, qr{src/backend/mark\.c:10\b};

sub notes
{
	my %files = @_;
	return join q{ }, map { s/^The series //r } @{ validate(\%files, '--apply-only')->{notes} };
}
my $listed = $backend =~ s/'mark.c'/'mark.c', 'added.c'/r;
is(notes('src/backend/added.c' => q{}, 'src/backend/meson.build' => $listed),
	'adds files to the meson build that no Makefile beside them names: src/backend/added.c.', 'a file for meson alone');
is(notes('src/backend/added.c' => q{}, 'src/backend/meson.build' => $listed, 'src/backend/Makefile' => "OBJS = added.o\n"), q{}, '... for both');
is(notes('src/backend/included.c' => q{}), q{}, '... and for neither');
like(notes('src/test/regress/t/new.pl' => q{}), qr{no meson.build beside them names: src/test/regress/t/new\.pl}, 'a TAP test that only make would run');
like(notes('src/backend/new/Makefile' => q{}, 'src/backend/Makefile' => "SUBDIRS = new\n"), qr{names: src/backend/new\.$}, 'a directory for make alone');
is(notes('src/backend/new/Makefile' => q{}, 'src/backend/Makefile' => "SUBDIRS = new\n", 'meson.build' => "${meson}subdir('src/backend/new')\n"), q{}, '... unless meson enters it from the top');
is(notes('src/port/new.c' => q{}, 'src/port/meson.build' => "['new']\n", 'configure.ac' => "AC_REPLACE_FUNCS(new)\n", configure => slurp("$repo/configure") . "\n"), q{}, 'a file that configure chooses');
is(notes('src/backend/thin.c' => undef, 'src/backend/Makefile' => "OBJS = mark.o scan.o\n"),
	'removes files from the make build that the meson build still names: src/backend/thin.c.', 'a file that meson still wants');

for my $module (glob "'$TOP'/contrib/*")
{
	is(join(q{ }, slurp("$module/meson.build") =~ /'([^']+\.(?:c|sql|control))'/g), join(q{ }, map { s{.*/}{}r } map { glob "'$module'/*.$_" } qw(c sql control)),
		'the meson.build of our module names all of its files');
}

done_testing();
