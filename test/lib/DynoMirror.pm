# A small stand-in for PostgreSQL's source, and local servers to fetch it from.
# Fetching and caching do not care what is compiled, and this takes a moment.
package DynoMirror;

use strict;
use warnings FATAL => 'all';

use Digest::SHA qw(sha256_hex);
use DynoTest;
use Exporter qw(import);
use IO::Socket::INET;
use POSIX ();

our @EXPORT = qw(make_tarball serve pin_release debian_mirror);

my @servers;

END
{
	local $?;
	kill 'TERM', @servers;
	waitpid $_, 0 for @servers;
}

# While the file $TMPDIR/hold exists, its make waits, and says so in "held".
sub make_tarball
{
	my ($version, $path) = @_;
	my $dir = temp_dir();
	my $top = "$dir/postgresql-$version";

	spew("$top/configure", <<'END', 0755);
#!/bin/sh
for arg; do case $arg in CC=* | CFLAGS=*) echo "$arg";; esac; done >flags.mk
echo "configured with $*"
END
	spew("$top/Makefile", <<'END');
include flags.mk
world-bin:
	@while [ -e "$$TMPDIR/hold" ]; do echo $$$$ >"$$TMPDIR/held"; sleep 0.05; done
	$(CC) $(CFLAGS) -c main.c
	$(CC) main.o -o postgres
install-world-bin:
	install -D postgres '$(DESTDIR)/usr/local/pgsql/bin/postgres'
END
	spew("$top/src/include/postgres.h", '');
	spew("$top/main.c", <<"END");
#include <stdio.h>
int main(void)
{
	return puts("postgres (PostgreSQL) $version") < 0;
}
END
	spew($path, '');
	must_run('tar', '-C', $dir, '-cjf', $path, "postgresql-$version");
	return sha256_hex(slurp($path));
}

# Serves a directory over HTTP on loopback, and returns its address.
sub serve
{
	my ($root) = @_;
	my $listener = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 16)
	  or die "listen: $!";
	my $pid = fork // die "fork: $!";

	if ($pid == 0)
	{
		$SIG{TERM} = $SIG{INT} = 'DEFAULT';
		$SIG{PIPE} = 'IGNORE';
		while (my $client = $listener->accept)
		{
			my ($path) = (<$client> // '') =~ m{^GET (\S+)} or next;
			while (<$client>) { last if /^\r?$/ }
			$path =~ s/%(..)/chr hex $1/ge;
			my $body = -f "$root$path" ? slurp("$root$path") : undef;
			printf $client "HTTP/1.0 %s\r\nContent-Length: %d\r\n\r\n%s",
			  defined $body ? '200 OK' : '404 Not Found', length($body // ''),
			  $body // '';
		}
		POSIX::_exit(0);
	}
	push @servers, $pid;
	return 'http://127.0.0.1:' . $listener->sockport;
}

# Points pgdyno at this release and site, and apt at this mirror or at none.
sub pin_release
{
	my (%pin) = @_;
	my $dir = temp_dir();

	spew("$dir/config/upstream.ini", <<"END");
[upstream]
format = 1
default_major = 18
site = $pin{site}
debian_keyring = @{[ $pin{keyring} // '/nonexistent' ]}
[18]
version = $pin{version}
sha256 = $pin{sha256}
debian_suites = sid
END
	spew("$dir/sources.list", $pin{mirror} ? "deb $pin{mirror} stable main\n" : '');
	$ENV{APT_CONFIG} = spew("$dir/apt.conf", <<"END");
Dir::Etc::SourceList "$dir/sources.list";
Dir::Etc::SourceParts "$dir/config";
Dir::Etc::Parts "$dir/config";
Dir::Cache "$dir";
END
	$ENV{PGDYNO_DATADIR} = $dir;
	delete @ENV{ grep { /_proxy$/i } keys %ENV };
	return;
}

# A signed Debian archive with one source package: (address, keyring, SHA-256).
sub debian_mirror
{
	my ($version) = @_;
	my $root = temp_dir();
	my $file = "postgresql-18_$version.orig.tar.bz2";
	my $sha256 = make_tarball($version =~ s/~//r, "$root/pool/$file");
	my $index = spew("$root/dists/sid/main/source/Sources", <<"END");
Package: postgresql-18
Binary: postgresql-18
Version: $version-1
Directory: pool
Checksums-Sha256:
 $sha256 @{[ -s "$root/pool/$file" ]} $file
END
	my $release = spew("$root/Release", <<"END");
Codename: sid
Components: main
Date: Thu, 01 Jan 2026 00:00:00 UTC
SHA256:
 @{[ sha256_hex(slurp($index)) ]} @{[ -s $index ]} main/source/Sources
END

	local $ENV{GNUPGHOME} = temp_dir();
	must_run(qw(gpg --batch --passphrase), '',
		qw(--quick-generate-key mirror@localhost ed25519));
	must_run(qw(gpg --batch -o), "$root/keyring.gpg", '--export');
	must_run(qw(gpg --batch -o), "$root/dists/sid/InRelease", '--clearsign',
		$release);
	must_run(qw(gpgconf --kill gpg-agent));
	return (serve($root), "$root/keyring.gpg", $sha256);
}

1;
