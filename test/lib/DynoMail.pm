# Mails and mailboxes, as mail programs write them.
package DynoMail;

use strict;
use warnings FATAL => 'all';

use Exporter qw(import);
use MIME::Base64 qw(encode_base64);
use MIME::QuotedPrint qw(encode_qp);

our @EXPORT = qw(mail mbox);

my %encoders = (
	base64 => \&encode_base64,
	'quoted-printable' => \&encode_qp,
	'8bit' => sub { $_[0] });
my $count = 0;

sub part
{
	my ($headers, $encoding, $bytes) = @_;
	return "$headers\nContent-Transfer-Encoding: $encoding\n\n" . $encoders{$encoding}->($bytes);
}

# "files" has names and contents. Each mail is a minute later than the last.
sub mail
{
	my (%mail) = (
		subject => 'A faster knob', from => 'author@localhost', encoding => 'base64',
		type => 'text/plain; charset=utf-8', body => "Here it is.\n\n-- \nA signature\n", @_);
	my @files = @{ $mail{files} // [] };
	my @parts = part("Content-Type: $mail{type}", $mail{encoding}, $mail{body});
	my $head = sprintf "From: %s\nSubject: %s\nDate: %s\nMessage-ID: <%d\@localhost>\nMIME-Version: 1.0\n",
	  @mail{qw(from subject)}, gmtime(1700000000 + 60 * ++$count) =~ s/(\w+) (\w+) +(\d+) (\S+) (\d+)/$1, $3 $2 $5 $4 +0000/r,
	  $count;

	return $head . $parts[0] unless @files;
	while (my ($name, $bytes) = splice @files, 0, 2)
	{
		push @parts, part(qq{Content-Type: application/octet-stream\nContent-Disposition: attachment; filename="$name"},
			$mail{encoding}, $bytes);
	}
	return qq{${head}Content-Type: multipart/mixed; boundary="=_$count"\n\n}
	  . join('', map { "--=_$count\n$_\n" } @parts) . "--=_$count--\n";
}

sub mbox
{
	return join '', map { "From list\@localhost Tue Nov 14 22:13:20 2023\n" . s/^From />From /mgr . "\n" } @_;
}

1;
