/*
 * copy_stream.c
 *	  The rows of one COPY from or to a client, moved without waiting.
 *
 * A blocking send could deadlock: the COPY may be waiting for a lock that
 * another client of the same thread holds.
 */
#include "driver/copy_stream.h"

#include <fcntl.h>

#include "common/files.h"

#define CHUNK_BYTES 65536

struct CopyStream
{
	PGconn *conn;
	bool sends;
	bool has_sent_end;
	const char *rows; /* what is left of those in the script, or NULL */
	const char *path;
	Fd file;
	char buffer[CHUNK_BYTES];
};

CopyStream *
copy_stream_open(PGconn *conn, const Step *step, bool sends, GError **error)
{
	CopyStream *stream;
	Fd file = -1;

	if (sends && !step->copy_file && !(step->copy_rows && *step->copy_rows))
	{
		fail(error, "COPY FROM STDIN has no rows to send");
		error_hint(error, "put the rows on the next lines, or write "
						  "\\copy TABLE from FILE");
		return NULL;
	}
	if (step->copy_file &&
		(file = open(step->copy_file, O_RDONLY | O_CLOEXEC)) < 0)
	{
		fail_errno(error, "read", step->copy_file);
		return NULL;
	}
	stream = g_new(CopyStream, 1);
	stream->conn = conn;
	stream->sends = sends;
	stream->has_sent_end = false;
	stream->rows = step->copy_rows;
	stream->path = step->copy_file;
	stream->file = file;
	PQsetnonblocking(conn, sends);
	return stream;
}

void
copy_stream_free(CopyStream *stream)
{
	if (stream->file >= 0)
		close(stream->file);
	g_free(stream);
}

bool
copy_stream_sends(const CopyStream *stream)
{
	return stream->sends;
}

static bool
queue_chunk(CopyStream *stream, GError **error)
{
	const char *chunk = stream->path ? stream->buffer : stream->rows;
	ssize_t size = stream->path
					   ? read(stream->file, stream->buffer, CHUNK_BYTES)
					   : (ssize_t) strnlen(stream->rows, CHUNK_BYTES);

	if (size < 0)
		return fail_errno(error, "read", stream->path);
	if (!stream->path)
		stream->rows += size;
	stream->has_sent_end = size == 0;
	return (size > 0 ? PQputCopyData(stream->conn, chunk, (int) size)
					 : PQputCopyEnd(stream->conn, NULL)) == 1 ||
		   sql_fail(PQerrorMessage(stream->conn), error);
}

static bool
send_rows(CopyStream *stream, bool *ended, GError **error)
{
	int pending;

	while ((pending = PQflush(stream->conn)) == 0 && !stream->has_sent_end)
		if (!queue_chunk(stream, error))
			return false;
	if ((*ended = pending == 0))
		PQsetnonblocking(stream->conn, false);
	return pending >= 0 || sql_fail(PQerrorMessage(stream->conn), error);
}

static bool
receive_rows(const CopyStream *stream, uint64_t *digest, bool *ended,
			 GError **error)
{
	char *row;
	int size;

	while ((size = PQgetCopyData(stream->conn, &row, true)) > 0)
	{
		if (digest)
			*digest += hash_murmur2(g_str_hash(row), size);
		PQfreemem(row);
	}
	*ended = size == -1;
	return size >= -1 || sql_fail(PQerrorMessage(stream->conn), error);
}

bool
copy_stream_continue(CopyStream *stream, uint64_t *digest, bool *ended,
					 GError **error)
{
	return stream->sends ? send_rows(stream, ended, error)
						 : receive_rows(stream, digest, ended, error);
}
