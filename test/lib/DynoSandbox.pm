# Machines on which bubblewrap, or Landlock too, does not work.
package DynoSandbox;

use strict;
use warnings FATAL => 'all';

use DynoTest;
use Errno qw(ENOSYS);
use Exporter qw(import);

our @EXPORT_OK = qw(landlock_abi without_bwrap without_landlock);

my $create_ruleset = 444;

sub landlock_abi { return syscall($create_ruleset, 0, 0, 1) }

# A PATH whose bwrap fails with these words.
sub without_bwrap
{
	my ($words) = @_;
	my $dir = temp_dir();
	spew("$dir/bwrap", "#!/bin/sh\necho '$words' >&2\nexit 1\n", 0755);
	return "$dir:$ENV{PATH}";
}

# A command line under a seccomp filter, which answers as a kernel with no Landlock does.
sub without_landlock
{
	my @command = @_;
	my $errno = ENOSYS;
	return ($^X, '-e', <<"END", '--', @command);
require 'syscall.ph';
my \$filter = pack '(SCCL)*', 0x20, 0, 0, 0, 0x15, 0, 1, $create_ruleset, 6, 0, 0, 0x50000 | $errno, 6, 0, 0, 0x7fff0000;
my \$program = pack 'S x![P] P', 4, \$filter;
syscall(SYS_prctl(), 38, 1, 0, 0, 0) == 0 && syscall(SYS_prctl(), 22, 2, \$program) == 0 or die "prctl: \$!";
exec \@ARGV;
END
}

1;
