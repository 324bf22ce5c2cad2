# What confines a patch where bubblewrap cannot, and what is said of it.
use strict;
use warnings FATAL => 'all';

use DynoRepo;
use DynoSandbox qw(landlock_abi without_bwrap without_landlock);
use DynoTest;
use IO::Socket::INET;
use JSON::PP qw(decode_json);
use Test::More;

new_home();
my $repo = new_repo();
my $dir = temp_dir();
commit('Add tests', suite('regress', 'one'), test('regress', 'one', '\echo one', "one\n"),
	suite('isolation', 'two'), test('isolation', 'two', '\echo two', "two\n"));

sub patch_that_runs
{
	my ($commands) = @_;
	git(qw(checkout --quiet --detach master));
	commit('Change', Makefile => slurp("$repo/Makefile") =~ s/^knob: knob.c\n\K/$commands/mr);
	return git('format-patch', '-o', temp_dir(), 'master');
}

sub sandbox_check
{
	my @doctor = @_;
	my ($check) = grep { $_->{name} eq 'sandbox' } @{ decode_json(run(@doctor, qw(doctor --no-measure --json))->{out})->{checks} };
	return "$check->{status}: $check->{text}";
}

my @validate = ($PGDYNO, qw(validate --json --repo), $repo, '--expose', build_prefix('stock'));

SKIP:
{
	skip 'bubblewrap does not work here', 3 unless has_bwrap();
	like(sandbox_check($PGDYNO), qr/^ok: .*bubblewrap.*does not limit memory/, 'doctor names bubblewrap, and its limits');
	skip "only root's servers run as another user", 2 if $> != 0;

	# As with LDAP, pgdyno can look this user up, and the sandbox cannot.
	must_run(qw(cc -shared -fPIC -o), "$dir/directory.so", spew("$dir/directory.c", <<'END'));
#include <pwd.h>
struct passwd *getpwnam(const char *name)
{
	static struct passwd user = {"remote", "x", 54321, 54321};
	return &user;
}
END
	my $patch = patch_that_runs("\tid -un\n");
	local @ENV{qw(LD_PRELOAD PGDYNO_USER ASAN_OPTIONS)} = ("$dir/directory.so", 'remote', "$ENV{ASAN_OPTIONS}:verify_asan_link_order=0");
	my $job = run(@validate, '--no-measure', $patch);
	my $result = decode_json($job->{out} || '{}');
	ok($result->{tests}{passed}, 'a user who is not in /etc/passwd runs initdb') or diag $job->{err};
	like($result->{logs} && slurp("$result->{logs}/1.log"), qr/^remote$/m, '... under the right name');
}

local $ENV{PATH} = without_bwrap('bwrap: setting up uid map: Permission denied');
like(sandbox_check($PGDYNO), qr/^warning: .*AppArmor.*bwrap-userns-restrict/, "doctor names the remedy for Ubuntu's restriction");

SKIP:
{
	skip 'this kernel has no Landlock, or one older than that of Linux 6.2', 8 if landlock_abi() < 3;
	like(sandbox_check($PGDYNO), qr/Landlock only.*can still use the network/, '... and what Landlock leaves open');

	my $listener = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 9, Blocking => 0) or die $!;
	my $port = $listener->sockport;
	my $open = temp_dir();
	chmod 0777, $open;
	spew("$open/secret", "the secret\n");
	my $job = run(@validate, qw(--round 0.05s --budget 1s --script), spew("$dir/one.sql", 'SELECT 1;'),
		'--setup', spew("$dir/setup.sql", qq{COPY (SELECT) TO PROGRAM 'cat; touch "$open/by server" || true';}), patch_that_runs(<<"END"));
	-touch '$open/by make'
	-cat '$open/secret'
	-perl -MIO::Socket::INET -e 'IO::Socket::INET->new("127.0.0.1:$port")'
	mktemp
END
	my $result = decode_json($job->{out} || die $job->{err});
	my $log = slurp("$result->{logs}/1.log");
	is_deeply([ (grep { -e "$open/by $_" } qw(make server)), $log =~ /^the (secret)/m ], [], 'under Landlock, a patch reaches no file outside');
	is(!!$listener->accept, landlock_abi() < 4, '... and no port, if the kernel can restrict ports');
	is($result->{sandbox}, 'landlock', '... as the result says');
	ok($result->{tests}{passed}, '... is tested');
	ok($result->{cells}[0]{rounds} && !$result->{cells}[0]{error}, '... and measured');
	my ($temp) = $log =~ m{^(/tmp/.+)/tmp\.\w+$}m;
	ok($temp, '... has a temporary directory');
	ok($temp && !-e $temp, '... which is removed');
}

my @unconfined = without_landlock(@validate, qw(--no-measure --tests none), patch_that_runs("\ttrue\n"));
like(sandbox_check(without_landlock($PGDYNO)), qr/^warning: .*NO SANDBOX.*no Landlock/, 'doctor says when there is neither');
my $job = run(@unconfined);
like("$job->{status} $job->{err}", qr/^0 .*NO SANDBOX/s, 'off a terminal, the patch runs with a warning');

# script(1) gives the command a terminal.
sub answering
{
	my ($answer) = @_;
	my $command = join ' ', map { q{'} . s/'/'\\''/gr . q{'} } @unconfined;
	my $terminal = start(qw(script --quiet --return --command), $command, '/dev/null');
	wait_until('it asks', sub { $terminal->{out} =~ m{\[y/N\]} || !$terminal->{harness}->pumpable });
	$terminal->{in} = "$answer\n";
	finish($terminal);
	return "$terminal->{status} $terminal->{out}";
}
like(answering(''), qr{^2 .*NO SANDBOX.*\[y/N\](?!.*building).*the patch was not run}s, 'on a terminal, it asks first');
like(answering('y'), qr{^0 .*\[y/N\].*building the series}s, '... and goes on if told to');

done_testing();
