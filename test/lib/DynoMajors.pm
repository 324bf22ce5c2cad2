# The nearest thing to upstream's history that can be made of its tarballs:
# three real releases, and commits that lack a feature or claim the next version.
package DynoMajors;

use strict;
use warnings FATAL => 'all';

use DynoPlant;
use DynoTest;
use Exporter qw(import);

our @EXPORT_OK = qw(new_majors);

my $repo;

sub git
{
	my @args = @_;
	return must_run('git', '-C', $repo, qw(-c gc.auto=0 -c user.name=Generated -c user.email=test@localhost), @args);
}

# As upstream's commits do, these leave out the files that .gitignore names.
sub commit
{
	my ($subject) = @_;
	git(qw(add --all));
	git(qw(commit --quiet -m), $subject);
	return { id => git(qw(rev-parse HEAD)), subject => $subject };
}

sub edit
{
	my ($path, $change) = @_;
	local $_ = slurp("$repo/$path");
	$change->() or die "there is no place for the change in $path\n";
	spew("$repo/$path", $_);
	return;
}

sub unpack_release
{
	my ($major, @options) = @_;
	git(qw(rm -r --quiet --ignore-unmatch .));
	must_run(qw(cp -R), build_prefix("stock:$major", @options) . '/../source/.', $repo);
	git(qw(clean -fdqX));
	return;
}

sub stamp
{
	my ($version) = @_;
	edit('configure', sub { s/^PACKAGE_(?:VERSION='|STRING='PostgreSQL )\K[^']*/$version/mg });
	edit('meson.build', sub { s/^  version: '\K[^']*/$version/m }) if -e "$repo/meson.build";
	return commit("Stamp $version");
}

# What commits have lacked: a name, a file, and how to take it out of that file
my @FEATURES = (
	[ 'pg_stat_wal', 'src/backend/catalog/system_views.sql', sub { s/^CREATE VIEW pg_stat_wal AS.*?;\n//ms } ],
	[ 'world-bin', 'GNUmakefile.in', sub { s/^.*world-bin.*\n//mg } ],
	[ 'pg_stat_force_next_flush()', 'src/include/catalog/pg_proc.dat', sub { s/^\{ oid => '2137',.*?\},\n//ms } ],
	[ 'the check for C23', 'configure', sub { s/^if test "\$POSTC17" = yes; then/if false; then/m } ]);

# Returns the repository and its commits, each with an "id" and a "subject".
# From the one called "Slow down" on, every query wastes that many spins.
# The options are those of the builds that the releases' sources are taken from.
sub new_majors
{
	my ($spins, @options) = @_;
	my $slow_down = sub {
		edit('src/backend/executor/execMain.c', sub { s/^standard_ExecutorEnd\([^;{]*\{.*?\n\n\K/spin_code($spins)/mse });
	};
	my (@commits, %whole);

	$repo = temp_dir();
	git(qw(init --quiet --initial-branch=master));
	unpack_release(15, @options);
	for my $feature (@FEATURES)
	{
		my (undef, $path, $remove) = @{$feature};
		$whole{$path} = slurp("$repo/$path");
		edit($path, $remove);
	}
	push @commits, commit('PostgreSQL 15, less four features');
	for my $feature (@FEATURES)
	{
		my ($name, $path) = @{$feature};
		spew("$repo/$path", $whole{$path});
		push @commits, commit("Add $name");
	}
	push @commits, stamp('16devel');

	unpack_release(17, @options);
	push @commits, commit('PostgreSQL 17');
	$slow_down->();
	push @commits, commit('Slow down'), stamp('18devel');

	unpack_release(18, @options);
	$slow_down->();
	push @commits, commit('PostgreSQL 18'), stamp('19devel');
	return ($repo, @commits);
}

1;
