# The commands of doc/questions.md, and a directory with the files that they name.
package DynoQuestions;

use strict;
use warnings FATAL => 'all';

use DynoPlant qw(spin_code);
use DynoTest;
use Exporter qw(import);
use Text::ParseWords qw(shellwords);

our @EXPORT_OK = qw(questions new_user_dir new_extension commit_extension tag_extension);

# Each has a "line", and its "words" after "pgdyno".
sub questions
{
	return map { +{ line => $_, words => [ shellwords($_) ] } } slurp("$TOP/doc/questions.md") =~ /^ {4}pgdyno (.*)/mg;
}

sub _git
{
	my ($dir, @args) = @_;
	return must_run('git', '-C', $dir, qw(-c user.name=test -c user.email=test@example.invalid), @args);
}

# my_function() wastes so many spins, and returns their number.
sub commit_extension
{
	my ($dir, $subject, $spins) = @_;
	my $spin = spin_code($spins);
	spew("$dir/myext.c", <<"END");
/* $subject */
#include "postgres.h"
#include "fmgr.h"

PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(my_function);

Datum
my_function(PG_FUNCTION_ARGS)
{
$spin
	PG_RETURN_INT32($spins);
}
END
	_git($dir, qw(add --all));
	_git($dir, qw(commit --quiet -m), $subject);
	return _git($dir, qw(rev-parse HEAD));
}

sub tag_extension
{
	my ($dir, $tag) = @_;
	return _git($dir, qw(tag --force), $tag);
}

sub new_extension
{
	my ($dir) = @_;
	spew("$dir/Makefile", <<'END');
MODULES = myext
EXTENSION = myext
DATA = myext--1.sql
PG_CONFIG = pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
END
	spew("$dir/myext.control", "default_version = '1'\n");
	spew("$dir/myext--1.sql", "CREATE FUNCTION my_function() RETURNS int AS '\$libdir/myext' LANGUAGE C;\n");
	_git($dir, qw(init --quiet));
	return $dir;
}

# Takes the number of rows, and for each of old, new, v1 and v3 a build.
sub new_user_dir
{
	my ($rows, %builds) = @_;
	my $dir = temp_dir();
	symlink $builds{$_}, "$dir/$_" or die "symlink: $!\n" for keys %builds;
	spew("$dir/setup.sql", <<"END");
CREATE TABLE t AS SELECT n AS id, (random() * 1000)::int AS k, md5(n::text) AS s FROM generate_series(1, $rows) n;
ALTER TABLE t ADD PRIMARY KEY (id);
VACUUM ANALYZE t;
END
	spew("$dir/queries/$_.sql", "SELECT count(*), max(id) FROM t WHERE k % $_ = 1;\n") for 1 .. 10;
	spew("$dir/create-index.sql", "CREATE INDEX ON t (s);\n");
	spew("$dir/delete.sql", "DELETE FROM t WHERE id % 2 = 0;\n");
	spew("$dir/vacuum.sql", "VACUUM t;\n");
	spew("$dir/join.sql", "SELECT * FROM t a JOIN t b USING (id) JOIN t c ON c.id = b.k JOIN t d ON d.id = c.k;\n");
	spew("$dir/rows.csv", join q{}, map { "$_,$_,text\n" } 1 .. $rows / 10);
	spew("$dir/copy.sql", <<'END');
BEGIN;
CREATE TEMPORARY TABLE u (LIKE t) ON COMMIT DROP;
\copy u from rows.csv csv
COPY u TO STDOUT;
COMMIT;
END
	spew("$dir/create-extension.sql", "CREATE EXTENSION myext;\n");
	new_extension("$dir/myext");
	return $dir;
}

1;
