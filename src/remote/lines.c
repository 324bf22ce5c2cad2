/*
 * lines.c
 *	  Reading lines from a descriptor, without waiting for the end of one.
 */
#include "remote/lines.h"

#include <poll.h>
#include <unistd.h>

bool
lines_fill(GString *buffer, int fd)
{
	struct pollfd source = {.fd = fd, .events = POLLIN};
	char chunk[65536];
	ssize_t count;

	if (poll(&source, 1, 0) <= 0)
		return true;
	count = read(fd, chunk, sizeof(chunk));
	g_string_append_len(buffer, chunk, MAX(count, 0));
	return count > 0;
}

char *
lines_take(GString *buffer)
{
	const char *end = memchr(buffer->str, '\n', buffer->len);
	char *line = end ? g_strndup(buffer->str, end - buffer->str) : NULL;

	if (end)
		g_string_erase(buffer, 0, end + 1 - buffer->str);
	return line;
}
