# A git repository that stands in for PostgreSQL's, and builds in a moment.
# It installs our stock build, with the number in knob.c as the default of a
# setting. That gives real servers whose "speed" is known at every commit.
package DynoRepo;

use strict;
use warnings FATAL => 'all';

use DynoTest;
use Exporter qw(import);

our @EXPORT = qw(new_repo git commit knob knob_workload catalog check_rule suite test);

my $repo;

sub git
{
	return must_run('git', '-C', $repo, '-c', 'user.name=A test', '-c', 'user.email=test@localhost', @_);
}

# Writes files, removing those that are undef, and returns the new commit.
sub commit
{
	my ($subject, %files) = @_;
	defined $files{$_} ? spew("$repo/$_", $files{$_}) : unlink "$repo/$_" for keys %files;
	git(qw(add --all));
	git(qw(commit --quiet --allow-empty -m), $subject);
	return git(qw(rev-parse HEAD));
}

sub knob
{
	return ('knob.c' => qq{#include <stdio.h>\nint main(void) { return printf("default_statistics_target = %d\\n", $_[0]) < 0; }\n});
}

sub catalog
{
	return ('catversion.h' => "#define CATALOG_VERSION_NO $_[0]\n");
}

sub new_repo
{
	my $stock = build_prefix('stock');
	$repo = temp_dir() . '/a repo';
	spew("$repo/configure", "#!/bin/sh\nPACKAGE_VERSION='18.0'\n", 0755);
	git(qw(init --quiet --initial-branch=master));
	commit('Start', knob(100), catalog(1), 'src/include/postgres.h' => '', '.gitignore' => "knob\nknob.o\n", Makefile => <<"END");
to = \$(DESTDIR)/usr/local/pgsql
world-bin: knob
knob: knob.c
	cc -c knob.c
	cc knob.o -o knob
install-world-bin:
	mkdir -p '\$(to)/lib'
	cp -a '$stock'/lib/*.so* '\$(to)/lib'
	cp -a '$stock/share' '\$(to)'
	mkdir '\$(to)/bin'
	cd '$stock' && cp --parents include/server/catalog/pg_control.h include/server/access/xlog_internal.h '\$(to)'
	cp catversion.h '\$(to)/include/server/catalog'
	cd '$stock/bin' && strip -o '\$(to)/bin/postgres' postgres && cp initdb psql pgbench '\$(to)/bin'
	./knob >>'\$(to)/share/postgresql.conf.sample'
END
	return $repo;
}

# The part of a makefile that has pg_regress run tests. "top" leads to the top of the tree.
sub check_rule
{
	my ($top, @tests) = @_;
	my $stock = build_prefix('stock');
	return <<"END";
bin = \$(CURDIR)/tmp_install/usr/local/pgsql/bin
check:
	rm -rf tmp_install
	\$(MAKE) -C $top 'DESTDIR=\$(CURDIR)/tmp_install' install-world-bin
	cp '$stock/bin/pg_ctl' '\$(bin)'
	'$stock/lib/pgxs/src/test/regress/pg_regress' --temp-instance=tmp_check '--bindir=\$(bin)' \$(TEMP_CONFIG:%=--temp-config=%) @tests
END
}

# These two give files for a commit: a suite that pg_regress runs, and a test of it.
sub suite
{
	my ($name, @tests) = @_;
	return ("src/test/$name/Makefile" => check_rule('../../..', @tests));
}

sub test
{
	my ($suite, $name, $sql, $output) = @_;
	return ("src/test/$suite/sql/$name.sql" => "$sql\n", "src/test/$suite/expected/$name.out" => "$sql\n$output");
}

# Its metric "knob" is that setting, and its work grows with it. "near_knob" has
# a little noise, which spares a bisect the rounds that tied values need.
sub knob_workload
{
	my $dir = temp_dir();
	spew("$dir/count.sql", "SELECT count(*) > 0 FROM generate_series(1, current_setting('default_statistics_target')::int);");
	spew("$dir/workload.ini", <<'END');
[workload]
format = 1
scripts = count.sql
[metrics]
knob = SELECT current_setting('default_statistics_target')::int
near_knob = SELECT current_setting('default_statistics_target')::int + extract(microseconds FROM clock_timestamp()) % 1000 / 1e5
END
	return $dir;
}

1;
