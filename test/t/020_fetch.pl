# Fetching upstream's source, from servers on loopback.
use strict;
use warnings FATAL => 'all';

use DynoMirror;
use DynoTest;
use IO::Socket::INET;
use Test::More;

my $root = temp_dir();
my $tarball = "$root/v18.6/postgresql-18.6.tar.bz2";
my %pin = (
	version => '18.6',
	sha256 => make_tarball('18.6', $tarball),
	site => serve($root));

# Bound but not listening: every connection is refused.
my $closed = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Proto => 'tcp');
my $nowhere = 'http://127.0.0.1:' . $closed->sockport;

sub built_version
{
	my $prefix = must_pgdyno('build', 'stock', @_);
	return (split ' ', must_run("$prefix/bin/postgres"))[-1];
}

my $home = new_home(cold => 1);
pin_release(%pin);
is(built_version(), '18.6', "from upstream's site");

pin_release(%pin, site => $nowhere);
is(built_version('--cflags=-O1'), '18.6', 'from the cache');

my ($unpacked) = glob "$home/sources/*.git";
must_run('rm', '-r', "$unpacked/objects/pack");
fails_like([qw(build stock --cflags=-O3)], 1, qr/remove "\Q$unpacked\E"/, 'a damaged repository of the source');
must_run('rm', '-r', $unpacked);

spew((glob "$home/sources/*.bz2")[0], 'rotten');
fails_like([qw(build stock --cflags=-O3)], 1,
	qr/wrong checksum.*remove that file/s, 'a damaged cache');

$home = new_home(cold => 1);
pin_release(%pin, site => $nowhere, mirror => $nowhere);
fails_like([qw(build stock)], 1,
	qr/could not fetch.*Debian's mirror.*upstream's site.*--tarball/s,
	'no network');
fails_like([ qw(build stock --tarball), spew("$root/other", 'other') ],
	2, qr/wrong checksum.*should be +$pin{sha256}/s, 'a wrong --tarball');
is(built_version('--tarball', $tarball), '18.6', 'from --tarball');

$home = new_home(cold => 1);
pin_release(%pin, sha256 => '0' x 64);
fails_like([qw(build stock)], 1, qr/wrong checksum.*SHA-256 is $pin{sha256}/s,
	'a download with the wrong checksum');
is_deeply([ glob "$home/sources/* $home/tmp/*" ], [], '... is not kept');

SKIP:
{
	skip 'apt is not installed', 11 unless -x '/usr/bin/apt-get';
	my ($mirror, $keyring, $sha256) = debian_mirror('18.7');
	my %debian = (site => $nowhere, mirror => $mirror, keyring => $keyring);

	new_home(cold => 1);
	pin_release(%debian, version => '18.7', sha256 => $sha256);
	is(built_version(), '18.7', "from Debian's mirror");

	new_home(cold => 1);
	pin_release(%pin, %debian, site => $pin{site});
	is(built_version('--accept-minor'), '18.6', 'the pinned minor comes first');

	new_home(cold => 1);
	pin_release(%pin, %debian, keyring => (debian_mirror('18.8'))[1]);
	fails_like([qw(build stock --accept-minor)], 1, qr/not signed|NO_PUBKEY/,
		'an index signed by someone else');

	pin_release(%pin, %debian);
	fails_like([qw(build stock)], 1, qr/--accept-minor to use Debian's 18\.7/,
		'Debian has moved on');
	is(built_version('--accept-minor'), '18.7', '... and its minor is accepted');
	like(pgdyno(qw(build stock))->{err}, qr/18\.7 in place of the pinned 18\.6/,
		'... which later commands say');

	# Debian spells a beta 18~beta1.
	($mirror, $keyring, $sha256) = debian_mirror('18~rc1');
	%debian = (%debian, mirror => $mirror, keyring => $keyring);
	new_home(cold => 1);
	pin_release(%debian, version => '18rc1', sha256 => $sha256);
	is(built_version(), '18rc1', "a release candidate from Debian's mirror");
	new_home(cold => 1);
	pin_release(%debian, version => '18beta1', sha256 => '0' x 64);
	is(built_version('--accept-minor'), '18rc1', '... and in place of a beta');
	like(must_pgdyno(qw(gc --dry-run)), qr/18rc1-/, '... whose build gc knows');
}

done_testing();
