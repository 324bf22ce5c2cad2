/*
 * unpack.c
 *	  Opening files, directories and archives, down to the patches in them.
 *
 * A file is known by its contents.  Archives are read in memory, and nothing
 * is written, so no name in one can lead anywhere.
 */
#include "patch/unpack.h"

#include <archive_entry.h>
#include <locale.h>

#include "common/archive.h"
#include "common/files.h"
#include "common/interrupt.h"
#include "common/text.h"
#include "patch/diff.h"
#include "patch/mail.h"

/* What tools leave behind */
#define IGNORED_NAME "(?i)(^|/)\\._[^/]*$|(~|\\.rej|\\.orig)$"

static bool
is_packed(GBytes *bytes)
{
	return bytes_have_magic(bytes, 0, "\x1f\x8b") ||
		   bytes_have_magic(bytes, 0, "BZh") ||
		   bytes_have_magic(bytes, 0, "\3757zXZ") ||
		   bytes_have_magic(bytes, 0, "\x28\xb5\x2f\xfd") ||
		   bytes_have_magic(bytes, 0, "PK\3\4") ||
		   bytes_have_magic(bytes, 257, "ustar");
}

char *
unpack_diff(const char *path, GError **error)
{
	g_autoptr(GBytes) bytes = file_read(path, TEXT_FILE_LIMIT_MB, error);
	g_autoptr(GBytes) plain = bytes ? bytes_normalize_text(bytes) : NULL;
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
member_name(ArchiveReader *archive, struct archive_entry *entry,
			const Origin *origin)
{
	if (archive_format(archive) != ARCHIVE_FORMAT_RAW)
		return g_strdup(archive_entry_pathname(entry));
	return text_capture("(?is)^(.*?)(\\.(gz|bz2|xz|zst))?$", origin->name);
}

/* False only past a limit.  Damage is left in *status. */
static bool
read_members(Reader *reader, const Origin *origin, ArchiveReader *archive,
			 GArray *members, int *status, GError **error)
{
	struct archive_entry *entry;

	while ((*status = archive_read_next_header(archive, &entry)) ==
			   ARCHIVE_OK ||
		   *status == ARCHIVE_WARN)
	{
		g_autoptr(GByteArray) contents = g_byte_array_new();
		Origin inside = *origin;
		guint8 buffer[65536];
		la_ssize_t count;
		Member member;

		if (!reader_enter(reader, &inside, error))
			return false;
		while ((count = archive_read_data(archive, buffer, sizeof(buffer))) > 0)
		{
			if (!reader_count_bytes(reader, origin, count, error))
				return false;
			g_byte_array_append(contents, buffer, count);
		}
		if ((*status = (int) count) < 0)
			break;
		if (archive_entry_filetype(entry) != AE_IFREG ||
			archive_entry_hardlink(entry))
			continue;
		member =
			(Member){member_name(archive, entry, origin),
					 g_byte_array_free_to_bytes(g_steal_pointer(&contents))};
		g_array_append_val(members, member);
	}
	return true;
}

static bool add_file(Reader *reader, Origin origin, GBytes *bytes,
					 GError **error);

static bool
add_archive(Reader *reader, Origin origin, GBytes *bytes, GError **error)
{
	g_autoptr(ArchiveReader) archive = archive_read_new();
	g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Member));
	int status;

	g_array_set_clear_func(members, member_clear);
	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_format_tar(archive);
	archive_read_support_format_zip(archive);
	archive_read_support_format_raw(archive);
	archive_read_support_format_empty(archive);
	status = archive_read_open_memory(archive, g_bytes_get_data(bytes, NULL),
									  g_bytes_get_size(bytes));
	if (status == ARCHIVE_OK &&
		!read_members(reader, &origin, archive, members, &status, error))
		return false;
	if (status != ARCHIVE_EOF)
	{
		const char *cause = archive_error_string(archive);

		g_ptr_array_add(
			reader->input_files,
			input_file_damaged(&origin, cause ? cause : "it is cut short"));
		return true;
	}

	g_array_sort(members, compare_members);
	if (archive_format(archive) != ARCHIVE_FORMAT_RAW)
		origin.container = origin.name;
	for (guint i = 0; i < members->len; i++)
	{
		origin.name = g_array_index(members, Member, i).name;
		if (!add_file(reader, origin, g_array_index(members, Member, i).bytes,
					  error))
			return false;
	}
	return true;
}

static bool
add_file(Reader *reader, Origin origin, GBytes *bytes, GError **error)
{
	g_autoptr(GBytes) plain = NULL;

	if (text_matches(IGNORED_NAME, origin.name))
		return true;
	origin.nocfbot |= text_matches(NOCFBOT_NAME, origin.name);
	if (!reader_enter(reader, &origin, error))
		return false;
	if (is_packed(bytes))
		return add_archive(reader, origin, bytes, error);
	plain = bytes_normalize_text(bytes);
	if (mail_is_mail(plain))
		return mail_add(reader, origin, plain, error);
	reader_add_text(reader, &origin, plain);
	return true;
}

static bool
add_path(Reader *reader, Origin origin, const char *path, GError **error)
{
	g_autoptr(GPtrArray) names = NULL;
	g_autoptr(GBytes) bytes = NULL;

	origin.name = streq(path, "-") ? NULL : path;
	if (!origin.name || !g_file_test(path, G_FILE_TEST_IS_DIR))
		return (bytes = file_read(origin.name, INPUT_LIMIT_MB, error)) &&
			   reader_count_bytes(reader, &origin, g_bytes_get_size(bytes),
								  error) &&
			   add_file(reader, origin, bytes, error);

	if (!reader_enter(reader, &origin, error))
		return false;
	names = dir_list(path);
	for (guint i = 0; i < names->len; i++)
	{
		const char *name = names->pdata[i];
		g_autofree char *child = path_join(path, name);

		if (*name != '.' &&
			g_file_test(child, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR) &&
			!add_path(reader, origin, child, error))
			return false;
	}
	return true;
}

GPtrArray *
unpack_input(char **paths, GError **error)
{
	g_autoptr(GPtrArray) input_files =
		g_ptr_array_new_with_free_func((GDestroyNotify) input_file_free);
	Reader reader = {.input_files = input_files, .add_file = add_file};

	/* In the C locale, libarchive drops names that are not ASCII. */
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	locale_t usual = uselocale(utf8);

	while (*paths &&
		   add_path(&reader,
					(Origin){.source = streq(*paths, "-") ? "standard input"
														  : *paths},
					*paths, error))
		paths++;
	uselocale(usual);
	if (utf8)
		freelocale(utf8);
	return *paths ? NULL : g_steal_pointer(&input_files);
}
