# Generated commits on top of the real PostgreSQL source.
package DynoHistory;

use strict;
use warnings FATAL => 'all';

use DynoTest;
use Exporter qw(import);

our @EXPORT_OK = qw(new_history git commit add_unused_function);

my ($repo, @sources);

sub git
{
	my @args = @_;
	return must_run('git', '-C', $repo, qw(-c gc.auto=0 -c user.name=Generated -c user.email=test@localhost), @args);
}

# Makes a repository, and leaves it at the tag "upstream".
sub new_history
{
	$repo = temp_dir() . '/postgresql';
	must_pgdyno('tree', $repo, '--accept-minor');
	git(qw(checkout --quiet --detach upstream));
	@sources = split /\n/, git('ls-files',
		map { ":(glob)src/backend/$_/*.c" } qw(access/heap access/nbtree catalog commands executor
		  optimizer/* storage/buffer storage/lmgr tcop utils/cache));
	return $repo;
}

# Takes paths, each with a function that edits $_.
sub commit
{
	my ($subject, %edits) = @_;
	for my $path (keys %edits)
	{
		local $_ = slurp("$repo/$path");
		$edits{$path}->() or die "there is no place for the change in $path";
		spew("$repo/$path", $_);
	}
	git(qw(commit --quiet -m), $subject, '--', keys %edits);
	return git(qw(rev-parse HEAD));
}

# This commit only moves code. The number decides its file and its size.
sub add_unused_function
{
	my ($number) = @_;
	srand $number;
	my $bytes = 1 + int rand 2000;
	return commit("Define $number", $sources[ rand @sources ] =>
		  sub { $_ .= qq{\nextern void unused_$number(void);\nvoid unused_$number(void) { __asm__ volatile(".skip $bytes"); }\n} });
}

1;
