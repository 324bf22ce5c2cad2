# pgdyno validate: what it compiles and tests, and what it says that it did not.
# The source is a stand-in, with a real compiler, bison, flex and pg_regress.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoTest;
use JSON::PP qw(decode_json);
use Test::More;

new_home();
my $repo = new_repo();
my $stock = build_prefix('stock');

# Of all libraries, these are installed.
my $bin = temp_dir();
spew("$bin/pkg-config", qq{#!/bin/sh\ncase \$2 in openssl | liblz4 | liburing | tcl) ;; *) exit 1 ;; esac\n}, 0755);
$ENV{PATH} = "$bin:$ENV{PATH}";

my $configure = <<'END';
#!/bin/sh
PACKAGE_VERSION='18.0'
: <<HELP
  --enable-injection-points
  --with-ssl=LIB
  --with-lz4
  --with-zstd
  --with-tcl
HELP
echo "configured with $*"
for arg; do
	case $arg in
	--enable-depend) echo 'DEPEND = -MMD -MP -MF .deps/$(*F).Po' ;;
	--with-ssl=openssl) echo 'OBJS += be-secure-openssl.o' ;;
	--with-lz4) echo 'FLAGS += -DUSE_LZ4' ;;
	--with-tcl) echo 'OBJS += pltcl.o' ;;
	esac
done >config.mk
END
my $makefile = slurp("$repo/Makefile") . <<'END';
include config.mk
world-bin: main.o gram.o scan.o link.o main_srv.o $(OBJS)
%.o: %.c
	mkdir -p .deps
	cc $(FLAGS) $(COPT) -c $< -o $@ $(DEPEND)
%_srv.o: %.c
	cc $(FLAGS) $(COPT) -DSERVER -c $< -o $@
gram.c: gram.y
	bison -o $@ $<
scan.c: scan.l
	flex -o $@ $<
link.c:
	ln -s src/linked.c $@
END

# A patch puts something in the place of each word in capitals.
my %sources = (
	'main.c' => <<'END',
#include "used.h"
/* PLAIN */
#ifdef USE_LZ4
/* LZ4 */
#else
/* OTHERWISE */
#endif
#if defined(USE_ZSTD) /* a comment
#endif */
#ifdef USE_LZ4
/* ZSTD */
#endif
#endif
#ifdef SERVER
/* SERVER */
#endif
#ifdef WIN32
int removed;
#endif
END
	'used.h' => "#ifndef USED_H\n#define USED_H\n/* PLAIN */\n#ifdef WIN32\n/* WINDOWS */\n#endif\n#endif\n",
	'gram.y' => "%{\nint yylex(void);\nvoid yyerror(const char *);\n#ifdef USE_LZ4\n/* LZ4 */\n#else\n/* OTHERWISE */\n#endif\n%}\n%%\nall: ;\n",
	'scan.l' => "%{\n/* PLAIN */\n%}\n%%\n",
	'src/test/modules/Makefile' => "all: module.o\n",
	map { $_ => "/* PLAIN */\n" }
	  qw(be-secure-openssl.c pltcl.c unused.h src/linked.c src/port/win32stat.c contrib/zstd/zstd.c contrib/zstd/sql/zstd.sql
	  src/test/modules/module.c meson.build));
commit('Add sources', %sources, configure => $configure, Makefile => $makefile);

sub validate
{
	my ($files, @args) = @_;
	git(qw(checkout --quiet --detach master));
	commit('Change', %$files);
	my $job = pgdyno(qw(validate --json --no-measure --repo), $repo, '--expose', $stock, @args,
		git('format-patch', '-o', temp_dir(), 'master'));
	git(qw(checkout --quiet master));
	my $result = decode_json($job->{out} || die $job->{err});
	return { %$result, exit => $job->{status}, reply => must_pgdyno('report') =~ s/\s+/ /gr };
}

sub build
{
	my @args = @_;
	return validate(@args, qw(--tests none));
}

sub states
{
	my ($result) = @_;
	return { map { $_->{name} => $_->{state} } @{ $result->{build}{features} } };
}

sub arguments
{
	my ($result, $side) = @_;
	return slurp("$result->{logs}/$side.log") =~ /^configured with .*frame-pointer (.*?)(?: --enable-depend)? --prefix/m ? $1 : '';
}

sub not_compiled
{
	my ($result) = @_;
	return [ map { join '|', $_->{file}, map({ "@$_" } @{ $_->{lines} }), grep { defined } @$_{qw(condition package)} }
		  @{ $result->{build}{not_compiled} } ];
}

my $common = '--enable-injection-points --with-ssl=openssl --with-lz4';
my $result = build({ 'be-secure-openssl.c' => "not C\n" });
is_deeply([ @$result{qw(verdict exit)} ], [ 'does not build', 1 ], 'invalid C that only SSL compiles');
is(arguments($result, $_), $common, "side $_ gets what is installed and offered, and no more") for 1, 2;
is_deeply(states($result), { 'injection points' => 'on', ssl => 'on', lz4 => 'on', zstd => 'not installed', tcl => 'not needed' },
	'each feature has its state');
is(build({ $_ => "not C\n" })->{verdict}, 'does not build', "invalid C in $_") for qw(pltcl.c src/test/modules/module.c);

$result = build({ 'be-secure-openssl.c' => "not C\n" }, '--configure-arg=--without-ssl');
is_deeply([ @$result{qw(verdict exit)}, states($result)->{ssl} ], [ 'not compiled', 1, 'given' ], "the user's choice stands");
like($result->{reply}, qr/^The series applies\. None of its changes to C code were compiled/, '... and the headline claims no build');

$result = build({ map { $_ => $sources{$_} =~ s{/\* [A-Z0-9]+ \*/}{extern int changed;}gr =~ s/int removed;\n//r } keys %sources });
is_deeply([ @$result{qw(verdict exit)} ], [ 'partly compiled', 0 ], 'changes of every kind');
is_deeply(not_compiled($result), [
		'contrib/zstd/zstd.c|libzstd-dev',
		'gram.y|7 7|the #else of #ifdef USE_LZ4',
		'main.c|6 6|the #else of #ifdef USE_LZ4',
		'main.c|11 11|#if defined(USE_ZSTD)|libzstd-dev',
		'main.c|18 18|#ifdef WIN32',
		'src/port/win32stat.c',
		'unused.h',
		'used.h|5 5|#ifdef WIN32' ], '... have their uncompiled parts named');
is("@{ $result->{build}{compiled} }", 'be-secure-openssl.c gram.y main.c pltcl.c scan.l src/linked.c src/test/modules/module.c used.h',
	'... and the rest was compiled');
has_fields($result->{build}{not_compiled}[0], 'file lines condition certain windows feature package', 'an uncompiled part');
has_fields($result->{build}{features}[0], 'name option package needed state', 'a feature');
like($result->{reply}, $_, "the reply has $_")
  for qr/^[^:]*Some of its changes were not compiled/, qr/no new warnings in the code that was compiled/,
  qr/win32stat.c; it is for Windows/, qr/were not checked: meson.build/;
like(must_pgdyno(qw(report --format), $_) =~ s/\s+/ /gr, qr/main.c:11, under #if defined\(USE_ZSTD\); install libzstd-dev/, "$_ lists them")
  for qw(text mail html);

$result = build({ 'main.c' => $sources{'main.c'} =~ s{/\* LZ4 \*/}{int changed;}r });
is_deeply([ $result->{verdict}, not_compiled($result) ], [ 'builds', [] ], 'a change in a branch that is taken');
$result = build({ 'main.c' => $sources{'main.c'} =~ s{/\* LZ4 \*/}{int changed;}r, Makefile => "${makefile}FLAGS += -w\n" });
ok(!$result->{build}{not_compiled}[0]{certain}, 'with warnings silenced, what was compiled is uncertain');
like($result->{reply}, qr/^The series applies\. Some of its changes may not have been compiled/, '... and the headline says no more');

commit('Refuse lz4', configure => $configure . qq{case "\$*" in *lz4*) echo configure: error: liblz4 is too old; exit 1 ;; esac\n});
$result = build({ 'main.c' => $sources{'main.c'} =~ s{/\* LZ4 \*/}{not C}r });
is_deeply([ $result->{verdict}, @{ states($result) }{qw(lz4 ssl)} ], [ 'not compiled', 'base fails', 'on' ],
	'a library that the base refuses is left out, alone');

note 'the tests';

# It fails in the run of that number, in each tree.
sub fails_in_run
{
	my ($name, $run) = @_;
	return test('regress', $name, "\\! echo >>$name.runs; test \$(wc -l <$name.runs) = $run && echo wrong; true", '');
}

commit('Add tests', suite('regress', qw(encoding skipper first second old)), 'src/test/isolation/Makefile' => "check:\n",
	test('regress', 'encoding', "SELECT getdatabaseencoding() AS e \\gset\n\\echo :e", "UTF8\n"), test('regress', 'skipper', "-- Not here.\n\\quit", ''),
	fails_in_run('first', 0), fails_in_run('second', 0), fails_in_run('old', 1));
$result = validate({ fails_in_run('first', 1), fails_in_run('second', 2), 'contrib/zstd/sql/zstd.sql' => "SELECT;\n" });
is_deeply($result->{tests}{suites}, { 'src/test/regress' => { passed => 1, failed => 3 } }, 'tests run in UTF-8');
is_deeply($result->{tests}{skipped}, [ { suite => 'src/test/regress', name => 'skipper' } ], 'one that quits has not passed');
is_deeply({ map { $_->{name} => [ 0 + !!$_->{flaky}, 0 + !!$_->{flaky_on_base} ] } @{ $result->{tests}{failures} } },
	{ first => [ 1, 0 ], second => [ 1, 0 ], old => [ 1, 1 ] }, 'failed tests are tried again on both sides');
is_deeply([ @$result{qw(verdict exit)} ], [ 'builds', 0 ], '... and flaky ones do not fail the series');
like($result->{reply}, $_, "the reply has $_")
  for qr/^[^:]*Some tests failed in one of two runs/, qr{Flaky with the series[^:]*: regress/first;}, qr{Flaky on the base[^:]*: regress/old\.},
  qr{cover changed code, but were not run: contrib/zstd\.};

done_testing();
