/*
 * input.c
 *	  Opening files, directories and archives, down to the patches in them.
 *
 * A file is known by its contents.  Archives are read in memory, and nothing
 * is written, so no name in one can lead anywhere.
 */
#include "patch/input.h"

#include <archive_entry.h>
#include <locale.h>

#include "common/archive.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "patch/diff.h"
#include "patch/mail.h"

#define MOST_MB 512
#define MOST_FILES 100000
#define MOST_PATCHES 10000
#define MOST_DEPTH 16

#define WAY_OUT "save the patches that you want, and name those"

/* What tools leave behind */
#define PASSED_OVER "(?i)(^|/)\\._[^/]*$|(~|\\.rej|\\.orig)$"

bool
input_enter(Input *input, Origin *origin, GError **error)
{
	if (++input->files > MOST_FILES)
		return refuse(error, "\"%s\" is over the limit of %d files and mails",
					  origin->source, MOST_FILES) ||
			   error_hint(error, WAY_OUT);
	if (input->input_files->len > MOST_PATCHES)
		return refuse(error, "\"%s\" is over the limit of %d patches",
					  origin->source, MOST_PATCHES) ||
			   error_hint(error, WAY_OUT);
	if (++origin->depth > MOST_DEPTH)
		return refuse(error, "\"%s\" is over the limit of %d levels of nesting",
					  origin->source, MOST_DEPTH) ||
			   error_hint(error, WAY_OUT);
	return interrupt_check(error);
}

static bool
count_bytes(Input *input, const Origin *origin, size_t count, GError **error)
{
	input->bytes += count;
	return input->bytes <= (size_t) MOST_MB << 20 ||
		   refuse(error, "\"%s\" is over the limit of %d MB, when unpacked",
				  origin->source, MOST_MB) ||
		   error_hint(error, WAY_OUT);
}

static bool
has_magic(GBytes *bytes, size_t offset, const char *magic)
{
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);

	return size >= offset + strlen(magic) &&
		   memcmp(data + offset, magic, strlen(magic)) == 0;
}

static bool
is_packed(GBytes *bytes)
{
	return has_magic(bytes, 0, "\x1f\x8b") || has_magic(bytes, 0, "BZh") ||
		   has_magic(bytes, 0, "\3757zXZ") ||
		   has_magic(bytes, 0, "\x28\xb5\x2f\xfd") ||
		   has_magic(bytes, 0, "PK\3\4") || has_magic(bytes, 257, "ustar");
}

/* UTF-16 becomes UTF-8, a BOM goes, and so do the line ends of old Macs. */
static GBytes *
without_wrapping(GBytes *bytes)
{
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);
	const char *wide = text_wide_encoding(data, size);
	size_t length;
	char *text = wide ? g_convert(data, (gssize) size, "UTF-8", wide, NULL,
								  &length, NULL)
					  : NULL;
	g_autoptr(GBytes) narrow =
		text ? g_bytes_new_take(text, length) : g_bytes_ref(bytes);
	size_t skip = has_magic(narrow, 0, TEXT_BOM) ? strlen(TEXT_BOM) : 0;

	data = g_bytes_get_data(narrow, &size);
	if (size == 0 || memchr(data, '\n', size) || memchr(data, '\0', size))
		return g_bytes_new_from_bytes(narrow, skip, size - skip);
	text = g_strdelimit(g_strndup(data + skip, size - skip), "\r", '\n');
	return g_bytes_new_take(text, size - skip);
}

void
input_add_text(Input *input, const Origin *origin, GBytes *bytes)
{
	g_autoptr(GBytes) plain = without_wrapping(bytes);
	size_t size;
	const char *data = g_bytes_get_data(plain, &size);
	g_autofree char *text =
		size > 0 && !memchr(data, '\0', size) ? g_strndup(data, size) : NULL;
	InputFile *file = input_file_new(origin, text);

	if (file)
		g_ptr_array_add(input->input_files, file);
}

char *
input_read_diff(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, TEXT_FILE_LIMIT_MB, error);
	g_autoptr(GBytes) plain = bytes ? without_wrapping(bytes) : NULL;
	g_autofree char *text = plain ? g_strndup(g_bytes_get_data(plain, NULL),
											  g_bytes_get_size(plain))
								  : NULL;
	char *diff = text ? diff_extract(text) : NULL;

	if (bytes && !diff)
	{
		fail(error, "it holds no diff");
		error_hint(error, "for archives and mails, use pgdyno validate");
	}
	return diff;
}

typedef struct Member
{
	char *name;
	GBytes *bytes;
} Member;

static void
member_clear(void *arg)
{
	Member *member = arg;

	g_free(member->name);
	g_bytes_unref(member->bytes);
}

static int
compare_members(const void *a, const void *b)
{
	return g_strcmp0(((const Member *) a)->name, ((const Member *) b)->name);
}

/* A file that is only compressed keeps its name, less the ending. */
static char *
member_name(ArchiveReader *reader, struct archive_entry *entry,
			const Origin *origin)
{
	if (archive_format(reader) != ARCHIVE_FORMAT_RAW)
		return g_strdup(archive_entry_pathname(entry));
	return text_capture("(?is)^(.*?)(\\.(gz|bz2|xz|zst))?$", origin->name);
}

/* False only past a limit.  Damage is left in *status. */
static bool
read_members(Input *input, const Origin *origin, ArchiveReader *reader,
			 GArray *members, int *status, GError **error)
{
	struct archive_entry *entry;

	while ((*status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK ||
		   *status == ARCHIVE_WARN)
	{
		g_autoptr(GByteArray) contents = g_byte_array_new();
		Origin inside = *origin;
		guint8 buffer[65536];
		la_ssize_t count;
		Member member;

		if (!input_enter(input, &inside, error))
			return false;
		while ((count = archive_read_data(reader, buffer, sizeof(buffer))) > 0)
		{
			if (!count_bytes(input, origin, count, error))
				return false;
			g_byte_array_append(contents, buffer, count);
		}
		if ((*status = (int) count) < 0)
			break;
		if (archive_entry_filetype(entry) != AE_IFREG ||
			archive_entry_hardlink(entry))
			continue;
		member =
			(Member){member_name(reader, entry, origin),
					 g_byte_array_free_to_bytes(g_steal_pointer(&contents))};
		g_array_append_val(members, member);
	}
	return true;
}

static bool
add_archive(Input *input, Origin origin, GBytes *bytes, GError **error)
{
	g_autoptr(ArchiveReader) reader = archive_read_new();
	g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Member));
	int status;

	g_array_set_clear_func(members, member_clear);
	archive_read_support_filter_gzip(reader);
	archive_read_support_filter_bzip2(reader);
	archive_read_support_filter_xz(reader);
	archive_read_support_filter_zstd(reader);
	archive_read_support_format_tar(reader);
	archive_read_support_format_zip(reader);
	archive_read_support_format_raw(reader);
	archive_read_support_format_empty(reader);
	status = archive_read_open_memory(reader, g_bytes_get_data(bytes, NULL),
									  g_bytes_get_size(bytes));
	if (status == ARCHIVE_OK &&
		!read_members(input, &origin, reader, members, &status, error))
		return false;
	if (status != ARCHIVE_EOF)
	{
		const char *cause = archive_error_string(reader);

		g_ptr_array_add(
			input->input_files,
			input_file_damaged(&origin, cause ? cause : "it is cut short"));
		return true;
	}

	g_array_sort(members, compare_members);
	if (archive_format(reader) != ARCHIVE_FORMAT_RAW)
		origin.container = origin.name;
	for (guint i = 0; i < members->len; i++)
	{
		origin.name = g_array_index(members, Member, i).name;
		if (!input_add(input, origin, g_array_index(members, Member, i).bytes,
					   error))
			return false;
	}
	return true;
}

bool
input_add(Input *input, Origin origin, GBytes *bytes, GError **error)
{
	g_autoptr(GBytes) plain = NULL;

	if (text_matches(PASSED_OVER, origin.name))
		return true;
	origin.nocfbot |= text_matches(NOCFBOT_NAME, origin.name);
	if (!input_enter(input, &origin, error))
		return false;
	if (is_packed(bytes))
		return add_archive(input, origin, bytes, error);
	plain = without_wrapping(bytes);
	if (mail_is_mail(plain))
		return mail_add(input, origin, plain, error);
	input_add_text(input, &origin, plain);
	return true;
}

static bool
add_path(Input *input, Origin origin, const char *path, GError **error)
{
	g_autoptr(GPtrArray) names = NULL;
	g_autoptr(GBytes) bytes = NULL;

	origin.name = streq(path, "-") ? NULL : path;
	if (!origin.name || !g_file_test(path, G_FILE_TEST_IS_DIR))
		return (bytes = file_read(origin.name, MOST_MB, error)) &&
			   count_bytes(input, &origin, g_bytes_get_size(bytes), error) &&
			   input_add(input, origin, bytes, error);

	if (!input_enter(input, &origin, error))
		return false;
	names = dir_list(path);
	for (guint i = 0; i < names->len; i++)
	{
		const char *name = names->pdata[i];
		g_autofree char *child = path_join(path, name);

		if (*name != '.' &&
			g_file_test(child, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR) &&
			!add_path(input, origin, child, error))
			return false;
	}
	return true;
}

GPtrArray *
input_read(char **paths, GError **error)
{
	g_autoptr(GPtrArray) input_files =
		g_ptr_array_new_with_free_func((GDestroyNotify) input_file_free);
	Input input = {.input_files = input_files};

	/* In the C locale, libarchive drops names that are not ASCII. */
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	locale_t usual = uselocale(utf8);

	while (*paths &&
		   add_path(&input,
					(Origin){.source = streq(*paths, "-") ? "standard input"
														  : *paths},
					*paths, error))
		paths++;
	uselocale(usual);
	if (utf8)
		freelocale(utf8);
	return *paths ? NULL : g_steal_pointer(&input_files);
}
