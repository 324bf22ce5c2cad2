# Adds to test/formats what this pgdyno writes, in the formats that have no
# fixture yet, and adds to interface.txt. Run it as: make fixtures
use strict;
use warnings FATAL => 'all';

use Cwd qw(abs_path);
use DynoSpecimens;
use DynoTest;
use File::Basename qw(dirname);
use JSON::PP qw(decode_json);
use List::Util qw(uniq);

my $formats = "$TOP/test/formats";
my $users_home = abs_path(build_prefix('dyno') . '/../../..');
my $scratch = dirname(new_home());
chdir temp_dir();
my %documents = make_specimens();
my $json = JSON::PP->new->canonical;

sub add
{
	my ($name, $text) = @_;
	return -e "$formats/$name" || spew("$formats/$name", $text =~ s/\Q$users_home\E|\Q$scratch\E/\/example/gr);
}

spew("$formats/interface.txt", join '', map { "$_\n" }
	  uniq sort(interface(%documents), -e "$formats/interface.txt" ? split /\n/, slurp("$formats/interface.txt") : ()));

# What is bulky, or tells of this machine
store_query(<<'END');
UPDATE result SET machine = json_set(machine, '$.kernel', '6.1.0', '$.kernel_version', '#1', '$.kernel_command_line', 'quiet',
  '$.mount_options', 'rw', '$.mitigations', json('{}'));
UPDATE cell SET description = json_remove(description, '$.sides[0].in_effect', '$.sides[1].in_effect',
  '$.sides[0].build.recipe', '$.sides[1].build.recipe');
UPDATE sample SET details = json_remove(details, '$.counters', '$.digests');
END
my $format = store_query('PRAGMA user_version');
add("store-$format.sql", store_query('.dump') . "\nPRAGMA user_version = $format;\n");
add("store-$format.json", $json->encode({ map { $_ => pgdyno_json(qw(report --format json), $documents{$_}{id}) } keys %documents }) . "\n");

my $export = must_run('gzip', '-dc', must_pgdyno('export', $documents{compare}{id}));
add('export-' . decode_json($export)->{format} . '.json', "$export\n");
my $cluster = slurp("$ENV{PGDYNO_HOME}/clusters/example/cluster.json");
add('cluster-' . decode_json($cluster)->{format} . '.json', "$cluster\n");

my $trace = decode_json(must_run(qw(gzip -dc trace.json.gz)));
splice @{ $trace->{traceEvents} }, 12;
$trace->{pgdyno}{summary} = { waits => $trace->{pgdyno}{summary}{waits} };
add("trace-$trace->{pgdyno}{format}.json", $json->encode($trace) . "\n");
