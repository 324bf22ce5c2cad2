/*
 * console.c
 *	  Messages and progress, all on standard error.
 */
#include "common/console.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "common/files.h"
#include "common/interrupt.h"
#include "common/text.h"

#define TERMINAL_PERIOD 0.1
#define LOG_PERIOD 15.0

static bool line_open;
static bool is_muted;
static double last_progress;

void
console_mute(void)
{
	is_muted = true;
}

void
console_progress_done(void)
{
	if (line_open)
		fputs("\r\033[K", stderr);
	line_open = false;
}

static void
print_message(const char *level, const char *message)
{
	g_auto(GStrv) lines = g_strsplit(message, "\n", -1);

	console_progress_done();
	for (int i = 0; lines[i] && !is_muted; i++)
	{
		g_autofree char *line = text_printable(lines[i]);

		if (i == 0)
			fprintf(stderr, "pgdyno: %s%s\n", level, line);
		else if (*line)
			fprintf(stderr, "    %s\n", line);
	}
}

G_GNUC_PRINTF(2, 0)
static void
print_formatted(const char *level, const char *format, va_list args)
{
	g_autofree char *message = g_strdup_vprintf(format, args);

	print_message(level, message);
}

void
console_note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_formatted("", format, args);
	va_end(args);
}

void
console_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_formatted("warning: ", format, args);
	va_end(args);
}

void
console_hint(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print_formatted("hint: ", format, args);
	va_end(args);
}

static void
print_error(const char *level, const GError *error)
{
	const ErrorFields *fields = error_fields(error);

	print_message(level, error->message);
	for (guint i = 0; i < fields->details->len; i++)
		print_message("detail: ", fields->details->pdata[i]);
	for (guint i = 0; i < fields->hints->len; i++)
		print_message("hint: ", fields->hints->pdata[i]);
}

void
console_warn_error(const GError *error)
{
	print_error("warning: ", error);
}

void
console_error(const GError *error)
{
	print_error(error_is_interrupt(error) ? "" : "error: ", error);
}

/* Standard input may be a pipe that brought the command its data. */
bool
console_confirm(const char *question)
{
	g_auto(Fd) terminal =
		isatty(STDERR_FILENO) ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1;
	char answer[256] = "";

	if (terminal < 0)
		return true;
	console_progress_done();
	fprintf(stderr, "pgdyno: %s [y/N] ", question);
	if (!interrupt_wait(terminal, -1, NULL) ||
		read(terminal, answer, sizeof(answer) - 1) <= 0)
		fputc('\n', stderr);
	g_strstrip(answer);
	return g_ascii_strcasecmp(answer, "y") == 0 ||
		   g_ascii_strcasecmp(answer, "yes") == 0;
}

void
console_progress(const char *format, ...)
{
	struct winsize window = {0};
	bool terminal = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 &&
					!streq(g_getenv("TERM"), "dumb");
	double now = clock_seconds();
	g_autofree char *message = NULL;
	g_autofree char *line = NULL;
	va_list args;

	if (last_progress == 0 && !terminal)
		last_progress = now;
	if (is_muted ||
		now - last_progress < (terminal ? TERMINAL_PERIOD : LOG_PERIOD))
		return;
	last_progress = now;

	va_start(args, format);
	message = g_strdup_vprintf(format, args);
	va_end(args);
	if (!terminal)
	{
		print_message("", message);
		return;
	}

	/* A line that wraps could not be rewritten. */
	line = text_printable(message);
	if (window.ws_col > 1 && g_utf8_strlen(line, -1) >= window.ws_col)
		*g_utf8_offset_to_pointer(line, window.ws_col - 1) = '\0';
	fprintf(stderr, "\r%s\033[K", line);
	line_open = true;
}
