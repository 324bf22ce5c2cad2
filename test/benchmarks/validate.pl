# pgdyno validate on the real source: the verdict on each kind of patch, and its time.
# Usage: make benchmark-validate [ARGS="PART..."]
#
# A part takes some minutes, "world" longer, and needs the machine to itself.
use strict;
use warnings FATAL => 'all';
use feature 'state';

use DynoMail;
use DynoPlant;
use DynoTest;
use JSON::PP qw(decode_json);
use Time::HiRes qw(time);

new_home();
chdir temp_dir();
my $main = 'src/backend/executor/execMain.c';

# Code for the start of a function's statements
sub insert
{
	my ($path, $function, $code) = @_;
	return make_patch($path => sub { s/^($function\([^;{]*\{.*?\n\n)/$1$code/ms });
}

sub validate
{
	my ($expected, $check, @args) = @_;

	# A first validation caches the base with its optional features, and is not timed.
	state $is_cached = must_pgdyno(qw(validate --base stock --tests none --no-measure),
		insert($main, 'standard_ExecutorEnd', "\t/* A comment */\n"));
	my $start = time;
	my $job = pgdyno(qw(validate --base stock --json), @args);
	my $took = time - $start;
	my $result = decode_json($job->{out} || die $job->{err});
	local $_ = must_pgdyno('report');
	printf "%s\n\n=> %s, in %.0f s: %s\n\n", $_, $result->{verdict}, $took,
	  $result->{verdict} eq $expected && /$check/ ? 'right' : 'WRONG';
	return;
}

my @parts = (
	comment => sub {
		validate('same', qr/no new warnings.* 0 failed/s, insert($main, 'standard_ExecutorEnd', "\t/* A comment */\n"));
	},
	slowdown => sub {
		validate('slower', qr/- standard_ExecutorEnd: from.*1 client +slower/s, qw(--tests none), insert($main, 'standard_ExecutorEnd', spin_code(3000)));
	},

	'speed-up' => sub {
		my $query = spew('query.sql', "SELECT count(*) FROM generate_series(1, 100) AS i WHERE factorial(300 + i % 2) > 0;\n");
		validate('faster', qr/ 0 failed/, '--script', $query, make_patch('src/backend/utils/adt/numeric.c' => sub {
					s/^numeric_fac\(.*?\K\t\tint64_to_numericvar\(num, &fact\);\n/<<'END'/mse }));
		if (num > 3)
		{
			/* Two factors at a time halve the long multiplications. */
			int64_to_numericvar(num * (num - 1), &fact);
			num--;
		}
		else
			int64_to_numericvar(num, &fact);
END
	},
	'failing-test' => sub {
		validate('fails tests', qr{regress/money.*\+ERROR:  divided by}s, '--no-measure',
			make_patch('src/backend/utils/adt/cash.c' => sub { s/errmsg\("money out of range/errmsg("divided by nothing/ }));
	},
	warning => sub {
		validate('builds', qr/1 new warning.*unused variable/s, qw(--tests none --no-measure),
			make_patch($main => sub { s/^standard_ExecutorEnd\([^;{]*\{\n\K/\tint\t\t\tidle;\n/m }));
	},
	'compile-error' => sub {
		validate('does not build', qr/execMain.c:\d+:\d+: error/, insert($main, 'standard_ExecutorEnd', "\tundeclared++;\n"));
	},
	crash => sub {
		validate('crashes', qr/TRAP: failed Assert/, '--no-measure', insert('src/backend/utils/adt/cash.c', 'cash_words', "\tAssert(value < 0);\n"));
	},
	conflict => sub {
		my $patch = make_patch($main => sub { s/^standard_ExecutorEnd/other_ExecutorEnd/m });
		validate('does not apply', qr/execMain.c.*FAILED.*rejected/s, spew($patch, slurp($patch) =~ s/^-standard/-earlier/mr));
	},
	world => sub {
		validate('builds', qr/ 0 failed, in make check-world.*019_replslot_limit/s, qw(--tests world --no-measure),
			insert($main, 'standard_ExecutorEnd', "\t/* A comment */\n"));
	},

	# 210 versions of 10 patches, with 30 quoting replies to each
	mailbox => sub {
		my $patch = slurp(make_patch($main => sub { my $n = 0; s/;$/++$n <= 55 ? '; ' : ';'/mge }));
		my $quote = substr($patch, 0, 4000) =~ s/^/> /mgr;
		my $path = spew('thread.mbox', mbox(map {
					my $version = $_;
					(mail(files => [ map { (sprintf('v%d-%04d-x.patch', $version, $_), "$_\n$patch") } 1 .. 10 ]),
						map { mail(subject => 'Re: x', body => $quote, encoding => 'quoted-printable') } 1 .. 30)
		} 1 .. 210));
		my $start = time;
		my $versions = pgdyno_json(qw(validate --list --json), $path)->{versions};
		printf "=> %d versions in %.0f MB, in %.1f s; taken: %s\n\n", scalar @$versions, (-s $path) / 2**20,
		  time - $start, map { $_->{description} } grep { $_->{default} } @$versions;
	});

run_parts(@parts);
