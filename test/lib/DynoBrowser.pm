# Headless Chromium, through ChromeDriver on loopback.
package DynoBrowser;

use strict;
use warnings FATAL => 'all';

use DynoTest;
use Exporter qw(import);
use HTTP::Tiny;
use JSON::PP qw(decode_json encode_json);
use MIME::Base64 qw(decode_base64);
use Test::More;

our @EXPORT = qw(in_browser browse set_window js click type_into complaints requests screenshot);

my $http = HTTP::Tiny->new(timeout => 300, no_proxy => '127.0.0.1');
my ($session, $page);

END
{
	local $?;
	$http->delete($session) if $session;
}

# Runs tests that need the browser, or skips them. CI must run every test.
sub in_browser
{
	my ($tests) = @_;
	return $tests->() if grep { -x "$_/chromedriver" } split /:/, $ENV{PATH};
	my $reason = "not installed: chromedriver (Debian's packages: chromium chromium-driver)";
	die "$reason\n" if ($ENV{CI} // '') eq 'true';
	return Test::More->builder->skip($reason);
}

sub post
{
	my ($url, $body) = @_;
	my $answer = $http->post($url, { content => encode_json($body // {}) });
	die "$url: $answer->{content}" unless $answer->{success};
	return decode_json($answer->{content})->{value};
}

sub start_browser
{
	local @ENV{qw(HOME TMPDIR)} = (temp_dir()) x 2;
	my $driver = start(qw(chromedriver --port=0));
	my $port;
	wait_until('ChromeDriver listens', sub { ($port) = $driver->{out} =~ /successfully on port (\d+)/ });

	# Chromium's own traffic must not leave the machine either.
	my @args = (qw(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		  --disable-component-update --disable-sync --disable-dev-shm-usage), '--host-resolver-rules=MAP * ~NOTFOUND',
		$> == 0 ? '--no-sandbox' : ());
	my $url = "http://127.0.0.1:$port/session";
	return "$url/" . post($url, { capabilities => { alwaysMatch => {
		'goog:chromeOptions' => { args => \@args },
		'goog:loggingPrefs' => { browser => 'ALL', performance => 'ALL' } } } })->{sessionId};
}

sub devtools { return post("$session/goog/cdp/execute", { cmd => $_[0], params => $_[1] }) }
sub log_of { return map { $_->{message} } @{ post("$session/se/log", { type => $_[0] }) } }

sub set_window
{
	my ($width, $height) = @_;
	return devtools('Emulation.setDeviceMetricsOverride',
		{ width => 0 + $width, height => 0 + ($height // 900), deviceScaleFactor => 1, mobile => \0 });
}

sub browse
{
	$page = "file://$_[0]";
	$session //= start_browser();
	log_of($_) for qw(browser performance);
	set_window($_[1] // 1100);
	return post("$session/url", { url => $page });
}

# The value of an expression, in which all(SELECTOR) is an array of elements
sub js
{
	return post("$session/execute/sync",
		{ script => "const all = s => [...document.querySelectorAll(s)]; return $_[0];", args => [] });
}

sub element { return "$session/element/" . (values %{ js($_[0]) })[0] }
sub click { return post(element($_[0]) . '/click') }
sub type_into { return post(element($_[0]) . '/value', { text => $_[1] }) }

# Each tells of what has happened since it was last asked.
sub complaints { return log_of('browser') }

sub requests
{
	return grep { $_ ne $page && !/^data:/ }
	  map { $_->{params}{request}{url} }
	  grep { $_->{method} eq 'Network.requestWillBeSent' && $_->{params}{documentURL} eq $page }
	  map { JSON::PP->new->decode($_)->{message} } log_of('performance');
}

sub screenshot
{
	return spew($_[0], decode_base64(devtools('Page.captureScreenshot', {})->{data}));
}

1;
