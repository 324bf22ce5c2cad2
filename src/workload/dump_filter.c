/*
 * dump_filter.c
 *	  Leaving dyno_bench's stored results out of a dump.
 *
 * A dump of a "pgdyno cluster" has a COPY for each of that extension's tables,
 * which a stock build lacks.  The error cannot just be ignored: after a failed
 * COPY, psql takes the data for the start of the next statement.
 */
#include "workload/dump_filter.h"

#include <stdio.h>

#include "common/files.h"

#define COPY_START "\nCOPY dyno_bench."
#define COPY_END "\n\\."

static const char *
find(const char *from, const char *end, const char *text)
{
	return from ? memmem(from, end - from, text, strlen(text)) : NULL;
}

const char *
dump_without_bench_data(const char *script, const char *filtered,
						GError **error)
{
	g_autoptr(GMappedFile) mapped = g_mapped_file_new(script, FALSE, error);
	const char *at = mapped ? g_mapped_file_get_contents(mapped) : NULL;
	const char *end = at ? at + g_mapped_file_get_length(mapped) : NULL;
	const char *start = find(at, end, COPY_START);
	const char *stop;
	FILE *stream;
	bool written;

	if (!start)
		return mapped ? script : NULL;

	/* If this is the mapped file, the mapping keeps its contents. */
	unlink(filtered);
	if (!(stream = fopen(filtered, "we")))
	{
		fail_errno(error, "create", filtered);
		return NULL;
	}
	for (; (stop = find(start, end, COPY_END));
		 start = find(at, end, COPY_START))
	{
		fwrite(at, 1, start - at, stream);
		for (at = start; at < stop + strlen(COPY_END); at++)
			if (*at == '\n')
				fputc('\n', stream);
	}
	fwrite(at, 1, end - at, stream);
	written = !ferror(stream);
	written &= fclose(stream) == 0;
	return written || fail_errno(error, "write", filtered) ? filtered : NULL;
}
