# From a tarball, a Debian package and a clone, each with its source gone, to an
# ordinary user's first replay. It needs debhelper.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Test::More;

my $dir = temp_dir();
my $jobs = '-j' . must_run('nproc');
chdir $dir;

sub install_from
{
	my ($source, $name) = @_;
	must_run('env', '-C', $source, './configure', "--prefix=$dir/$name");
	must_run('make', '-C', $source, $jobs, 'install');
	return;
}

must_run(qw(git clone --quiet), "file://$TOP", 'checkout');
install_from('checkout', 'from a clone');
like(must_run(qw(make -C checkout distcheck)), qr/is ready/, 'make distcheck');
must_run('tar', '-xf', glob 'checkout/pgdyno-*.tar.gz');
my ($unpacked) = glob 'pgdyno-*';
install_from($unpacked, 'from a tarball');

must_run(qw(make -C checkout distclean));
must_run(qw(env -C checkout dpkg-buildpackage --no-sign --build=binary), $jobs);
must_run('dpkg-deb', '--extract', glob('pgdyno_*.deb'), 'package');
ok(-e "package/usr/share/$_", "the package has $_") for qw(man/man1/pgdyno.1.gz bash-completion/completions/pgdyno pgdyno/hooks/qemu);
must_run('rm', '-rf', 'checkout', $unpacked);

# The first builds PostgreSQL, and the others find it in the user's cache.
my $user = temp_dir();
give_to_ordinary_user($user);
for my $prefix ('package/usr', 'from a clone', 'from a tarball')
{
	like(must_run(as_ordinary_user(qw(env -i -C), $user, "HOME=$user", "PATH=$dir/$prefix/bin:/usr/bin:/bin", qw(pgdyno replay copy-ring --accept-minor))),
		qr/^256 kB .*WAL flushes forced/ms, "$prefix: an ordinary user replays copy-ring");
}

done_testing();
