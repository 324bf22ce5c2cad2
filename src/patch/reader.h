/*
 * reader.h
 *	  The state of reading the input: the files found so far, and the limits.
 */
#ifndef PATCH_READER_H
#define PATCH_READER_H

#include "patch/input_file.h"

#define INPUT_LIMIT_MB 512

typedef struct Reader
{
	GPtrArray *input_files;
	size_t bytes;
	int files;
	int postings;

	/* Adds a file of any kind.  An attachment can be an archive or a mail. */
	bool (*add_file)(struct Reader *reader, Origin origin, GBytes *bytes,
					 GError **error);
} Reader;

/*
 * Counts a file, mail or MIME part against the limits, and adds to its depth.
 */
extern bool reader_enter(Reader *reader, Origin *origin, GError **error);

/* Counts unpacked bytes against their limit. */
extern bool reader_count_bytes(Reader *reader, const Origin *origin,
							   size_t count, GError **error);

/* Adds a file that is neither an archive nor a mail. */
extern void reader_add_text(Reader *reader, const Origin *origin,
							GBytes *bytes);

extern bool bytes_have_magic(GBytes *bytes, size_t offset, const char *magic);

/* Converts UTF-16 to UTF-8, removes a BOM, and converts CR line ends to LF. */
extern GBytes *bytes_normalize_text(GBytes *bytes);

#endif /* PATCH_READER_H */
