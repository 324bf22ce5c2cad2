/*
 * setup_file.c
 *	  One file that a set-up reads, and the SQL that it holds.
 *
 * psql gets a file's own bytes wherever it can read them.  The exceptions are
 * compressed files, pg_dump's archives, and what editors on Windows save.
 */
#include "workload/setup_file.h"

#include <fcntl.h>
#include <stdio.h>

#include "common/archive.h"
#include "common/command.h"
#include "common/console.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"

#define BLOCK_BYTES 65536
#define TAR_MAGIC_AT 257

/* These names lead elsewhere in another process. */
#define OWN_DESCRIPTOR "^/(dev/stdin\\z|dev/fd/|proc/self/)"

/* The server is then the one to convert it. */
#define DECLARES_ENCODING                                                      \
	"(?im)(?:^|;)[ \\t]*(?:SET\\s+(?:SESSION\\s+)?(?:NAMES|client_encoding"    \
	"\\s*(?:=|TO))|\\\\encoding[ \\t])\\s*['\"]?(?!utf|unicode|sql_ascii|"     \
	"default)\\w"

typedef enum FileFormat
{
	FORMAT_PLAIN,
	FORMAT_COMPRESSED,
	FORMAT_ARCHIVE, /* for pg_restore */
} FileFormat;

static bool
has_at(const char *bytes, size_t size, size_t offset, const char *magic)
{
	return size >= offset + strlen(magic) &&
		   memcmp(bytes + offset, magic, strlen(magic)) == 0;
}

static FileFormat
format_of(const char *bytes, size_t size)
{
	/* gzip, LZ4 and Zstandard, which pg_dump writes; then xz and bzip2 */
	for (const char *const *magic =
			 ARGV("\x1f\x8b", "\x04\x22\x4d\x18", "\x28\xb5\x2f\xfd",
				  "\xfd\x37zXZ", "BZh");
		 *magic; magic++)
		if (has_at(bytes, size, 0, *magic))
			return FORMAT_COMPRESSED;
	return has_at(bytes, size, 0, "PGDMP") ||
				   (has_at(bytes, size, 0, "toc.dat") &&
					has_at(bytes, size, TAR_MAGIC_AT, "ustar"))
			   ? FORMAT_ARCHIVE
			   : FORMAT_PLAIN;
}

static FileFormat
format_of_bytes(GBytes *bytes)
{
	return format_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static GBytes *
map_file(const char *path, GError **error)
{
	g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, error);

	return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

void
setup_file_free(SetupFile *file)
{
	g_free(file->name);
	g_free(file->path);
	g_free(file->sha256);
	g_clear_pointer(&file->bytes, g_bytes_unref);
	g_free(file);
}

SetupFile *
setup_file_read(const char *name, const char *path, FileRole role,
				size_t keep_limit, GError **error)
{
	g_autoptr(SetupFile) file = g_new0(SetupFile, 1);
	struct stat status = {0};

	file->role = role;
	file->name = g_strdup(name);
	file->path = g_strdup(path);
	file->piped = stat(path, &status) != 0 ||
				  !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) ||
				  text_matches(OWN_DESCRIPTOR, path);
	if (S_ISDIR(status.st_mode))
		file->sha256 = g_strdup("");
	else if (!file->piped && (size_t) status.st_size > keep_limit)
		file->sha256 = file_sha256(path, error);
	else if ((file->bytes = file_read(role == FILE_GIVEN ? name : path,
									  TEXT_FILE_LIMIT_MB, error)))
		file->sha256 =
			g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file->bytes);
	else if (S_ISFIFO(status.st_mode))
		error_hint(error, "that limit is for pipes: save it to a file");
	return file->sha256 ? g_steal_pointer(&file) : NULL;
}

SetupFile *
setup_file_from_text(const char *name, const char *text)
{
	SetupFile *file = g_new0(SetupFile, 1);

	file->name = g_strdup(name);
	file->path = g_strdup("/setup.sql");
	file->bytes = g_bytes_new(text, strlen(text));
	file->sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file->bytes);
	file->piped = true;
	return file;
}

bool
setup_file_is_in_place(const SetupFile *file)
{
	g_autofree char *sha256 = NULL;

	if (!*file->sha256)
		return g_file_test(file->path, G_FILE_TEST_IS_DIR);
	if (!file->piped && g_file_test(file->path, G_FILE_TEST_IS_REGULAR))
		sha256 = file_sha256(file->path, NULL);
	return streq(sha256, file->sha256);
}

char *
setup_file_text(const SetupFile *file)
{
	return file->bytes && format_of_bytes(file->bytes) == FORMAT_PLAIN
			   ? text_decode(file->bytes)
			   : NULL;
}

/* Were all its lines ended with CR or CRLF?  If not, a CR is data. */
static bool
has_foreign_line_ends(const char *text)
{
	for (const char *end = text; (end = strchr(end, '\n')); end++)
		if (end == text || end[-1] != '\r')
			return false;
	return strchr(text, '\r') != NULL;
}

/* Sets *text to what psql must get in place of these bytes, if anything. */
static bool
decode_if_needed(const char *name, GBytes *bytes, char **text, GError **error)
{
	gsize size;
	const char *data = g_bytes_get_data(bytes, &size);
	bool is_wide = text_wide_encoding(data, size) != NULL;
	g_autofree char *raw = NULL;

	if (size > (gsize) TEXT_FILE_LIMIT_MB << 20)
		return !is_wide ||
			   refuse(error,
					  "\"%s\" is in UTF-16, which psql cannot read, and is "
					  "over the limit of %d MB for converting it",
					  name, TEXT_FILE_LIMIT_MB) ||
			   error_hint(error, "save it as UTF-8");
	raw = g_strndup(size > 0 ? data : "", size);
	if (!is_wide && strlen(raw) == size &&
		((g_utf8_validate(raw, -1, NULL) && !has_foreign_line_ends(raw)) ||
		 text_matches(DECLARES_ENCODING, raw)))
		return true;
	if (!(*text = text_decode(bytes)))
		return refuse(error, "\"%s\" is neither a psql script nor a dump",
					  name) ||
			   error_hint(error, "give SQL saved as UTF-8, or what pg_dump "
								 "wrote; unpack a zip file first");

	/* The server would convert our UTF-8 a second time. */
	return g_str_is_ascii(*text) || !text_matches(DECLARES_ENCODING, *text) ||
		   refuse(error,
				  "\"%s\" is in UTF-16, but sets another client encoding",
				  name) ||
		   error_hint(error, "save it in the encoding that it names; with "
							 "pg_dump, use --file rather than a redirection");
}

/* Takes a block of a file's contents.  Returns false to get no more. */
typedef bool (*Consumer)(const char *block, size_t size, void *arg);

static bool
decompress(const char *name, GBytes *bytes, Consumer consume, void *arg,
		   GError **error)
{
	g_autoptr(ArchiveReader) reader = archive_read_new();
	g_autofree char *block = g_malloc(BLOCK_BYTES);
	struct archive_entry *entry;
	la_ssize_t count = -1;

	archive_read_support_filter_gzip(reader);
	archive_read_support_filter_lz4(reader);
	archive_read_support_filter_zstd(reader);
	archive_read_support_filter_xz(reader);
	archive_read_support_filter_bzip2(reader);
	archive_read_support_format_raw(reader);
	archive_read_support_format_empty(reader);
	if (archive_read_open_memory(reader, g_bytes_get_data(bytes, NULL),
								 g_bytes_get_size(bytes)) == ARCHIVE_OK)
	{
		int status = archive_read_next_header(reader, &entry);

		if (status == ARCHIVE_EOF)
			return true;
		while (status == ARCHIVE_OK &&
			   (count = archive_read_data(reader, block, BLOCK_BYTES)) > 0)
		{
			if (!interrupt_check(error))
				return false;
			if (!consume(block, count, arg))
				return true;
		}
	}
	return count == 0 ||
		   refuse(error, "could not decompress \"%s\": %s", name,
				  archive_error_string(reader) ? archive_error_string(reader)
											   : "it is damaged") ||
		   error_hint(error, "check that the file is whole");
}

/* An archive may make any table, and refers to no file or variable. */
static Outline *
outline_of_archive(Outline *outline)
{
	Reference reference = {.kind = REFERENCE_MAY_MAKE_PGBENCH};

	g_array_append_val(outline->references, reference);
	return outline;
}

static bool
feed_outline(const char *block, size_t size, void *arg)
{
	Outline *outline = arg;

	if (outline->line == 0 && format_of(block, size) == FORMAT_ARCHIVE)
		return !outline_of_archive(outline);
	outline_feed(outline, block, size);
	return true;
}

Outline *
setup_file_outline(const SetupFile *file, GError **error)
{
	g_autoptr(Outline) outline = outline_new();
	g_autoptr(GBytes) bytes = NULL;
	g_autofree char *text = NULL;

	if (!*file->sha256)
		return outline_of_archive(g_steal_pointer(&outline));
	bytes =
		file->bytes ? g_bytes_ref(file->bytes) : map_file(file->path, error);
	if (!bytes)
		return NULL;
	if (file->role == FILE_GIVEN && format_of_bytes(bytes) == FORMAT_PLAIN &&
		!decode_if_needed(file->name, bytes, &text, error))
		return NULL;

	if (text)
		outline_feed(outline, text, strlen(text));
	else if (format_of_bytes(bytes) != FORMAT_COMPRESSED)
		feed_outline(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
					 outline);
	else if (!decompress(file->name, bytes, feed_outline, outline, error))
		return NULL;
	outline_feed(outline, NULL, 0);
	return g_steal_pointer(&outline);
}

static bool
write_block(const char *block, size_t size, void *stream)
{
	return fwrite(block, 1, size, stream) == size;
}

static bool
decompress_to(const char *name, GBytes *bytes, const char *path, GError **error)
{
	FILE *stream = fopen(path, "we");
	bool success;
	bool written;

	if (!stream)
		return fail_errno(error, "create", path);
	success = decompress(name, bytes, write_block, stream, error);
	written = !ferror(stream);
	written &= fclose(stream) == 0;
	return success && (written || fail_errno(error, "write", path));
}

/* As a script, so that an archive is loaded just as a plain dump is. */
static bool
restore_to(const char *name, const char *path, const char *script,
		   const Build *build, double timeout, GError **error)
{
	g_autofree char *pg_restore = build_client(build, "pg_restore");
	g_auto(GStrv) env = command_plain_env();

	if (command_run(&(Command){.argv = ARGV(pg_restore, "--file", script, path),
							   .env = env,
							   .timeout = timeout},
					NULL, error))
		return true;
	if (!error_is_interrupt(*error))
		g_prefix_error(error, "could not read the dump \"%s\": ", name);
	if (error_matches(*error,
					  "unsupported version|does not support compression|"
					  "not supported (by|in) this"))
		error_hint(error,
				   "the pg_restore of %s is too old for it, or lacks "
				   "its compression; make a plain dump of it with the "
				   "pg_restore --file that came with its pg_dump",
				   build->spec);
	return false;
}

/* Does text_decode() have to assume an encoding for these bytes? */
static bool
is_guessed(GBytes *bytes)
{
	gsize size;
	const char *data = g_bytes_get_data(bytes, &size);

	return !text_wide_encoding(data, size) &&
		   !g_utf8_validate_len(data, size, NULL);
}

const char *
setup_file_to_sql(const SetupFile *file, const char *path,
				  const char *converted, const Build *build, double timeout,
				  GError **error)
{
	g_autofree char *unpacked = g_strconcat(converted, ".unpacked", NULL);
	g_autoptr(GBytes) bytes = NULL;
	g_autofree char *text = NULL;
	const char *name = file->name;
	const char *from = path;

	if (!g_file_test(path, G_FILE_TEST_IS_DIR) &&
		!(bytes = map_file(path, error)))
		return NULL;
	if (bytes && format_of_bytes(bytes) == FORMAT_COMPRESSED)
	{
		g_autoptr(GBytes) compressed = g_steal_pointer(&bytes);

		if (!decompress_to(name, compressed, unpacked, error) ||
			!(bytes = map_file(unpacked, error)))
			return NULL;
		from = unpacked;
	}

	if (!bytes || format_of_bytes(bytes) == FORMAT_ARCHIVE)
		return restore_to(name, from, converted, build, timeout, error)
				   ? converted
				   : NULL;
	if (!decode_if_needed(name, bytes, &text, error))
		return NULL;
	if (text && !file->reported && is_guessed(bytes))
		console_warn("%s is not valid UTF-8, so it is read as Windows-1252; if "
					 "that is wrong, start it with SET client_encoding",
					 name);
	if (text)
		return file_overwrite(converted, text, error) ? converted : NULL;
	if (from == path)
		return path;
	return rename(unpacked, converted) == 0 ||
				   fail_errno(error, "create", converted)
			   ? converted
			   : NULL;
}

json_t *
setup_file_pack(const SetupFile *file)
{
	g_autofree char *base64 =
		file->bytes ? g_base64_encode(g_bytes_get_data(file->bytes, NULL),
									  g_bytes_get_size(file->bytes))
					: NULL;

	return json_pack("{s:i, s:o, s:o, s:s, s:b, s:s*}", "role", file->role,
					 "name", json_from_bytes(file->name), "path",
					 json_from_bytes(file->path), "sha256", file->sha256,
					 "piped", file->piped, "base64", base64);
}

SetupFile *
setup_file_unpack(json_t *packed)
{
	const char *base64 = json_text_at(packed, "base64");
	g_autofree char *path = json_to_bytes(json_object_get(packed, "path"));
	const char *sha256;
	int role, piped;
	SetupFile *file;

	if (json_unpack(packed, "{s:i, s:s, s:b}", "role", &role, "sha256", &sha256,
					"piped", &piped) != 0)
		return NULL;
	file = g_new0(SetupFile, 1);
	file->role = role;
	file->name = json_to_bytes(json_object_get(packed, "name"));
	file->path = g_canonicalize_filename(path, "/");
	file->sha256 = g_strdup(sha256);
	file->piped = piped;
	if (base64)
	{
		gsize size;
		guchar *bytes = g_base64_decode(base64, &size);

		file->bytes = g_bytes_new_take(bytes, size);
	}
	return file;
}
