/*
 * reader.c
 *	  The state of reading the input: the files found so far, and the limits.
 */
#include "patch/reader.h"

#include "common/interrupt.h"
#include "common/text.h"

#define MAX_FILES 100000
#define MAX_PATCHES 10000
#define MAX_DEPTH 16

#define LIMIT_HINT "save the patches that you want, and name those"

bool
reader_enter(Reader *reader, Origin *origin, GError **error)
{
	if (++reader->files > MAX_FILES)
		return refuse(error, "\"%s\" is over the limit of %d files and mails",
					  origin->source, MAX_FILES) ||
			   error_hint(error, LIMIT_HINT);
	if (reader->input_files->len > MAX_PATCHES)
		return refuse(error, "\"%s\" is over the limit of %d patches",
					  origin->source, MAX_PATCHES) ||
			   error_hint(error, LIMIT_HINT);
	if (++origin->depth > MAX_DEPTH)
		return refuse(error, "\"%s\" is over the limit of %d levels of nesting",
					  origin->source, MAX_DEPTH) ||
			   error_hint(error, LIMIT_HINT);
	return interrupt_check(error);
}

bool
reader_count_bytes(Reader *reader, const Origin *origin, size_t count,
				   GError **error)
{
	reader->bytes += count;
	return reader->bytes <= (size_t) INPUT_LIMIT_MB << 20 ||
		   refuse(error, "\"%s\" is over the limit of %d MB, when unpacked",
				  origin->source, INPUT_LIMIT_MB) ||
		   error_hint(error, LIMIT_HINT);
}

bool
bytes_have_magic(GBytes *bytes, size_t offset, const char *magic)
{
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);

	return size >= offset + strlen(magic) &&
		   memcmp(data + offset, magic, strlen(magic)) == 0;
}

GBytes *
bytes_normalize_text(GBytes *bytes)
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
	size_t skip = bytes_have_magic(narrow, 0, TEXT_BOM) ? strlen(TEXT_BOM) : 0;

	data = g_bytes_get_data(narrow, &size);
	if (size == 0 || memchr(data, '\n', size) || memchr(data, '\0', size))
		return g_bytes_new_from_bytes(narrow, skip, size - skip);
	text = g_strdelimit(g_strndup(data + skip, size - skip), "\r", '\n');
	return g_bytes_new_take(text, size - skip);
}

void
reader_add_text(Reader *reader, const Origin *origin, GBytes *bytes)
{
	g_autoptr(GBytes) plain = bytes_normalize_text(bytes);
	size_t size;
	const char *data = g_bytes_get_data(plain, &size);
	g_autofree char *text =
		size > 0 && !memchr(data, '\0', size) ? g_strndup(data, size) : NULL;
	InputFile *file = input_file_new(origin, text);

	if (file)
		g_ptr_array_add(reader->input_files, file);
}
