# The tarball, an out-of-tree build, and the installed program as an ordinary user.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Test::More;

my $prefix = build_prefix('dyno');
my ($source, $build, $root) = map { temp_dir() } 1 .. 3;

my $packing = temp_dir();
must_run('env', '-C', $packing, "$TOP/configure");
must_run('make', '-C', $packing, 'dist');
must_run('tar', '-x', '--strip-components=1', '-C', $source, '-f', glob "$packing/pgdyno-*.tar.gz");
my @configure = ('env', '-C', $build, "$source/configure", 'CFLAGS=-O0');
{
	local $ENV{PKG_CONFIG_LIBDIR} = $root;
	local $ENV{PKG_CONFIG_PATH} = '';
	like(run(@configure)->{err}, qr/jansson .*\(Debian package libjansson-dev\)/,
		'configure names what is missing, and its package');
}
must_run(@configure, '--prefix=/opt/pgdyno');
must_run('make', '-C', $build, '-j2', 'install', "DESTDIR=$root");
rename $source, "$source.gone";

my $user = temp_dir();
must_run('cp', '-a', $prefix, "$user/pgsql");
give_to_ordinary_user($user);
my @pgdyno = as_ordinary_user('env', '-u', 'PGDYNO_HOME', '-u', 'XDG_DATA_HOME', '-C',
	$user, "HOME=$user", "$root/opt/pgdyno/bin/pgdyno");

like(must_run(@pgdyno, 'replay'), qr/copy-ring/, 'it finds its own files');
must_run(@pgdyno, qw(cluster create mine --build pgsql));
my $answer = run(@pgdyno, qw(cluster psql mine -- -Atc), 'SHOW data_directory');
must_run(@pgdyno, qw(cluster destroy mine));
is($answer->{out}, "$user/.local/share/pgdyno/clusters/mine/data\n",
	'an ordinary user runs a moved build, in the XDG home');

rename "$source.gone", $source;
must_run('make', '-C', $build, 'uninstall', "DESTDIR=$root");
is(must_run('find', $root, '-type', 'f'), '', 'uninstall leaves no file');

done_testing();
