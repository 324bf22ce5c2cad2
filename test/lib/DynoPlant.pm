# Builds of stock PostgreSQL with a change of known effect planted in them.
package DynoPlant;

use strict;
use warnings FATAL => 'all';

use DynoTest;
use Exporter qw(import);

our @EXPORT = qw(make_patch unused_function_patch burner_patch spin_code add_instructions);

# Takes paths in the source, each with a function that edits $_.
sub make_patch
{
	my (%edits) = @_;
	my $source = build_prefix('stock') . '/../source';
	my $dir = temp_dir();
	for my $path (keys %edits)
	{
		local $_ = slurp("$source/$path");
		spew("$dir/a/$path", $_);
		$edits{$path}->() or die "there is no place for the change in $path";
		spew("$dir/b/$path", $_);
	}
	my $diff = run('git', '-C', $dir, qw(diff --no-index --no-prefix a b));
	return spew("$dir/planted.patch", $diff->{out});
}

# It moves nearly all other code, and by no round number of bytes.
sub unused_function_patch
{
	return make_patch('src/backend/access/brin/brin.c' => sub { $_ .= <<'END' });

extern void never_called(void);

void
never_called(void)
{
	__asm__ volatile(".skip 1234");
}
END
}

# C that wastes time. Each step needs the one before, so that its cost does not
# depend on layout.
sub spin_code
{
	my ($spins) = @_;
	return <<"END";
	for (uint64 state = 3, i = 0; i < (uint64) $spins; i++)
	{
		state = state * state + 1;
		__asm__ volatile("":"+r"(state));
	}
END
}

# Edits $_: one new line makes a function execute that many more instructions.
sub add_instructions
{
	my ($function, $count) = @_;
	return s/^($function\([^;{]*\{.*?\n\n)/$1\t__asm__ volatile(".rept $count; nop; .endr");\n/ms;
}

# The settings plant.query and plant.checkpoint are the number of spins that
# are wasted on each statement, and on each buffer that a checkpoint writes.
sub burner_patch
{
	my $declare = "extern int plant_query, plant_checkpoint;\n"
	  . "extern void plant_burn(int spins);\n";
	my $call_first_in = sub {
		my ($function, $call) = @_;
		return sub {
			s/^(#include "postgres.h"\n)/$1$declare/m
			  && s/^($function\([^;{]*\{.*?\n\n)/$1\t$call;\n/ms;
		};
	};
	my $define = join ";\n\t", map {
		qq{DefineCustomIntVariable("plant.$_", "Spins to waste.", NULL, &plant_$_,}
		  . ' 0, 0, INT_MAX, PGC_SIGHUP, 0, NULL, NULL, NULL)'
	} qw(query checkpoint);

	return make_patch(
		'src/backend/executor/execMain.c' =>
		  $call_first_in->('standard_ExecutorEnd', 'plant_burn(plant_query)'),
		'src/backend/postmaster/checkpointer.c' =>
		  $call_first_in->('CheckpointWriteDelay', 'plant_burn(plant_checkpoint)'),
		'src/backend/postmaster/postmaster.c' => sub {
			s/^(#include "postgres.h"\n)/$1$declare/m
			  && s/^(\tInitializeGUCOptions\(\);\n)/$1\t$define;\n/m
			  && ($_ .= "\nint plant_query, plant_checkpoint;\n\n"
				  . "void\nplant_burn(int spins)\n{\n" . spin_code('spins') . "}\n");
		});
}

1;
