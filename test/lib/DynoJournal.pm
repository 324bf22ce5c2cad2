# The journals of tracks: reading a stored one, and making up a long one.
package DynoJournal;

use strict;
use warnings FATAL => 'all';

use Digest::SHA qw(sha1_hex);
use DynoTest;
use Exporter qw(import);
use JSON::PP qw(decode_json encode_json);

our @EXPORT_OK = qw(entries_of import_journal);

sub entries_of
{
	my ($id) = @_;
	return map { decode_json($_) } split /\n/, store_query("SELECT description FROM cell WHERE result = '$id' ORDER BY cell");
}

sub entry
{
	my ($label, $position, %fields) = @_;
	return { label => $label, commit => sha1_hex($position), taken => '2026-01-01T00:00:00Z', seconds => 1, samples => [], evidence => [], %fields };
}

# A confirmed slowdown of 5%
sub step_entries
{
	my ($position, $name, $old) = @_;
	my %pair = (before => sha1_hex($position - 1));
	my %ratio = (verdict => 'slower', speed_ratio => 0.95, low => 0.94, high => 0.96, rounds => 9);
	my $function = { name => 'planted', a => 0, b => $old / 19, difference => $old / 19, moved => 0, lines => [] };
	return (entry('step', $position, %pair, steps => { $name => { %ratio, difference => $old / 19, counts => { a => $old, functions => [$function] } } }),
		entry('timing', $position, %pair, timings => { $name => { %ratio, margin => 1 } }));
}

# Stores a track that has counted all its workloads on every commit, and returns its id.
sub import_journal
{
	my (%options) = @_;
	my ($tip, @names) = ($options{commits}, @{ $options{workloads} });
	my %counts = map { $_ => 1e6 } @names;
	my $now = time;
	my @entries = (
		entry('commits', 0, kept => 0, tags => {}, added => [
			map { { id => sha1_hex($_), subject => "Commit $_", author => 'Generated', date => '2026-01-01', time => $now - 3 * 3600 * ($tip - $_), changes_code => \1 } } 0 .. $tip ]),
		entry('stretch', 0, environment => { workloads => { map { $_ => { counted => \1, options => [ '-w', $_ ] } } @names } }));
	srand 1;
	for my $position (0 .. $tip)
	{
		$_ += int(rand 201) - 99 for @counts{@names};
		if ($position > 0 && $position % $options{step_every} == 0)
		{
			my $name = $names[ $position % 7 % @names ];
			push @entries, step_entries($position, $name, $counts{$name});
			$counts{$name} = int($counts{$name} / 0.95);
		}
		push @entries, entry('count', $position, purpose => 'visit', repeat => 1, counts => {%counts});
	}
	push @entries, entry('settled', $tip, tip => sha1_hex($tip));
	return must_pgdyno('import', spew(temp_dir() . '/track.json', encode_json({ format => 1, pgdyno_result => {
		id => '20260101-000000-0000', kind => 'track', created => '2026-01-01T00:00:00Z', status => 'complete', machine => {},
		plan => { branch => 'master', margin => 0.2, journal_format => 1 }, cells => \@entries } })));
}

1;
