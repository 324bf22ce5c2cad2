# A tree from "pgdyno tree", built with upstream's own configure and make.
package DynoTree;

use strict;
use warnings FATAL => 'all';

use Cwd qw(abs_path);
use DynoTest;
use Exporter qw(import);
use JSON::PP qw(decode_json);

our @EXPORT = qw(compile_tree upstream_check);

# The flags are those of a cached build, so that ccache has every object.
sub compile_tree
{
	my ($tree, $like_prefix, @more) = @_;
	my $recipe = decode_json(slurp("$like_prefix/../recipe.json"));
	local %ENV = (
		PATH => $ENV{PATH},
		LC_ALL => 'C',
		CCACHE_DIR => $ENV{CCACHE_DIR} // abs_path("$like_prefix/../../../ccache"),
		CCACHE_NOHASHDIR => 1);

	must_run('env', '-C', $tree, './configure', "CC=ccache $recipe->{cc}",
		@{ $recipe->{configure} }, @more);
	must_run('make', '-C', $tree, '-j' . must_run('nproc'));
	must_run('make', '-C', "$tree/contrib/pg_dyno");
	give_to_ordinary_user($tree);
	return;
}

# Runs "make check" in a directory of the tree, with pg_dyno loaded.
sub upstream_check
{
	my ($tree, $dir, $settings, @make_args) = @_;
	my $conf = spew(temp_dir() . '/extra.conf',
		"shared_preload_libraries = 'pg_dyno'\n$settings", 0644);
	local %ENV = (PATH => '/usr/bin:/bin', CCACHE_DISABLE => 1,
		EXTRA_INSTALL => 'contrib/pg_dyno', TEMP_CONFIG => $conf);

	return run(
		as_ordinary_user(
			'make', '-C', "$tree/$dir", 'check',
			@make_args));
}

1;
