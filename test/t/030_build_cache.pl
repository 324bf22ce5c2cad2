# The build cache: its key, failures, interruptions and races.
use strict;
use warnings FATAL => 'all';

use DynoMirror;
use DynoTest;
use Test::More;

my $root = temp_dir();
my $home = new_home(cold => 1, path => temp_dir() . '/with space');
pin_release(
	version => '18.6',
	sha256 => make_tarball('18.6', "$root/v18.6/postgresql-18.6.tar.bz2"),
	site => serve($root));
$ENV{TMPDIR} = $root;

my $plain = must_pgdyno(qw(build stock));
my $again = pgdyno(qw(build stock));
is("$again->{out}$again->{err}", "$plain\n", 'a second build only prints the prefix');
is(must_pgdyno('build', $plain), $plain, 'a directory is a build');
fails_like([ 'build', $plain, '--assert' ], 2, qr/already built/,
	'flags for a directory');
{
	local $ENV{CFLAGS} = '-not-a-flag';
	ok(must_pgdyno(qw(build stock --cflags=-DFRESH)), 'CFLAGS stays out');
}

sub patch_adding
{
	my ($line) = @_;
	return spew("$root/change.patch", <<"END");
--- a/main.c
+++ b/main.c
@@ -1,2 +1,3 @@
 #include <stdio.h>
+$line
 int main(void)
END
}

my %prefixes = (plain => $plain);
$prefixes{$_} = must_pgdyno(qw(build stock), $_)
  for qw(--assert --cflags=-O1 --configure-arg=--with-blocksize=16);
$prefixes{$_} = must_pgdyno(qw(build stock --patch), patch_adding("int $_;"))
  for qw(one other);
{
	local $ENV{CC} = 'cc -pipe';
	$prefixes{cc} = must_pgdyno(qw(build stock));
}
is(scalar keys %{ { reverse %prefixes } }, 7, 'each input is part of the key');
like(slurp("$prefixes{'--assert'}/../build.log"), qr/^configured with .*--enable-cassert/m,
	'--assert reaches configure');
like(slurp("$prefixes{'--cflags=-O1'}/../build.log"), qr/ -O2.* -O1 -c main/,
	'--cflags come last');

# Inside a repository, "git apply" can succeed and change nothing.
must_run('git', 'init', '-q', $home);
my $job = fails_like([ qw(build stock --patch), patch_adding('not C') ], 1,
	qr/while compiling\n.*main\.c:2:\d+: error: /, 'a compile error');
ok(-s ($job->{err} =~ /whole log is (.*)/)[0], '... names its log');
fails_like([ qw(build stock --patch), spew("$root/empty.patch", "words\n") ],
	1, qr/could not apply .*empty\.patch/, 'a file that is no patch');

sub start_held_build
{
	unlink "$root/held";
	spew("$root/hold", '');
	my $held = start($PGDYNO, qw(build stock), @_);
	wait_until('make is running', sub { -s "$root/held" });
	return $held;
}

for my $signal (qw(INT KILL))
{
	$job = start_held_build("--cflags=-D$signal");
	my $shell;
	wait_until('make names its shell', sub { ($shell) = slurp("$root/held") =~ /(\d+)\n/ });
	$job->{harness}->signal($signal);
	finish($job);
	is($job->{status}, $signal eq 'INT' ? 130 : 137, "SIG$signal ends the build");
	wait_until('make has gone',
		sub { !(eval { slurp("/proc/$shell/cmdline") } // '') });
	unlink "$root/hold";
	like(pgdyno(qw(build stock), "--cflags=-D$signal")->{err}, qr/built stock/,
		'... which is not taken for finished');
}

my $first = start_held_build('--cflags=-DRACE');
my $second = start($PGDYNO, qw(build stock --cflags=-DRACE));
wait_until('the second waits', sub { $second->{err} =~ /waiting for .*same build/ });
unlink "$root/hold";
is(finish($_)->{status}, 0, 'both commands succeed') for $first, $second;
is($second->{out}, $first->{out}, '... with one prefix');
unlike($second->{err}, qr/building/, '... built once');

done_testing();
