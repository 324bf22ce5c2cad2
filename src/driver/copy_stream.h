/*
 * copy_stream.h
 *	  The rows of one COPY from or to a client, moved without waiting.
 */
#ifndef DRIVER_COPY_STREAM_H
#define DRIVER_COPY_STREAM_H

#include "cluster/sql.h"
#include "driver/program.h"

typedef struct CopyStream CopyStream;

/* Call it when the server has answered a step with COPY IN or COPY OUT. */
extern CopyStream *copy_stream_open(PGconn *conn, const Step *step, bool sends,
									GError **error);
extern void copy_stream_free(CopyStream *stream);

extern bool copy_stream_sends(const CopyStream *stream);

/*
 * Moves as many rows as the socket allows, and sets *ended after the last.
 * Rows that arrive are added to *digest, if that is not NULL, and dropped.
 */
extern bool copy_stream_continue(CopyStream *stream, uint64_t *digest,
								 bool *ended, GError **error);

#endif /* DRIVER_COPY_STREAM_H */
