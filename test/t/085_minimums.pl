# configure must refuse a library that lacks something we use.  For GLib, the
# compiler checks that.
use strict;
use warnings FATAL => 'all';

use DynoTest;
use Test::More;

# Features, by the version that brought them
my @features = (
	[ 'sqlite3', '3.32', qr/\biif[(]/x ],
	[ 'sqlite3', '3.35', qr/\bRETURNING\b|\bDROP[ ]COLUMN\b|\bMATERIALIZED\b/x ],
	[ 'sqlite3', '3.37', qr/\bSTRICT\b|sqlite3_changes64/x ],
	[ 'sqlite3', '3.38', qr/->>|[ ]->[ ]|\bunixepoch[(]/x ],
	[ 'sqlite3', '3.44', qr/\b(?:concat|string_agg)[(]/x ],
	[ 'libarchive', '3.3.3', qr/_filter_zstd/x ],
	[ 'zlib', '1.2.7', qr/gzopen[(].*"\w*[ex]\w*"/x ],
	[ 'jansson', '2.14', qr/json_object_(?:get|set|del)n|json_object_keylen/x ],
	[ 'libpq', '17', qr/PQsetChunkedRowsMode|PQcancelCreate|PQsocketPoll/x ]);

my %minimum = slurp("$TOP/configure") =~ /checking[ ]for[ ](\S+)[ ]>=[ ]([\d.]+)"/gx;
my @sources = map { slurp($_) } glob "'$TOP'/src/*/*.c";

sub sortable { return pack 'n*', split /[.]/x, shift }

for my $feature (@features)
{
	my ($library, $since, $pattern) = @$feature;

	# Other files have SQL too, but for PostgreSQL.
	my @uses = map { /($pattern)/gx } grep { $library ne 'sqlite3' || /<sqlite3[.]h>/x } @sources;
	ok(!@uses || sortable($minimum{$library}) ge sortable($since), "$library $minimum{$library} will do, or nothing of $since is used")
	  or diag("@uses");
}

done_testing();
