/*
 * mail.c
 *	  Mailboxes, mails, and the files of git format-patch, which are mails too.
 *
 * GMime reads each mail.  We split mailboxes ourselves, because GMime would
 * start a mail at any "From " in a commit message or an attached patch.
 */
#include "patch/mail.h"

#include <gmime/gmime.h>

#include "common/text.h"

#define WEEKDAY "(Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +"
#define MONTH "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +"
#define TIME "\\d?\\d:\\d\\d(:\\d\\d)?"
#define ZONES "( +([-+]\\d{4}|[A-Z]{1,5}))*"

/*
 * The archives do not escape "From " in a body, so a separator must have all
 * of its form: a sender, a date and a header on the next line.  Thunderbird
 * may leave out the first two.
 */
#define SEPARATOR                                                              \
	"^>?From (-|\\S.* " WEEKDAY "(" MONTH "\\d?\\d +" TIME ZONES " +\\d{4}|"   \
	"\\d?\\d +" MONTH "\\d{4} +" TIME ")" ZONES                                \
	")?[ \\r]*\\n(>From |[!-9;-~]+:)"

/* format-patch writes this fixed date. */
#define GIT_SEPARATOR "^>?From [0-9a-f]+ Mon Sep 17 00:00:00 2001"

#define LONGEST_SEPARATOR 512

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeStream, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeParser, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GMimeMessage, g_object_unref)

typedef enum Envelope
{
	ENVELOPE_NONE,
	ENVELOPE_MAILBOX,
	ENVELOPE_GIT,
} Envelope;

static bool add_message(Reader *reader, Origin origin, GMimeMessage *message,
						Envelope envelope, GError **error);

static const char *
line_after(const char *line, const char *end)
{
	const char *newline = memchr(line, '\n', end - line);

	return newline ? newline + 1 : end;
}

static Envelope
envelope_at(const char *line, const char *end)
{
	g_autofree char *start =
		g_strndup(line, MIN(end - line, LONGEST_SEPARATOR));

	return text_matches(GIT_SEPARATOR, start) ? ENVELOPE_GIT
		   : text_matches(SEPARATOR, start)	  ? ENVELOPE_MAILBOX
											  : ENVELOPE_NONE;
}

/* Without an envelope, it must have nothing but headers up to a blank line. */
bool
mail_is_mail(GBytes *bytes)
{
	size_t size;
	const char *line = g_bytes_get_data(bytes, &size);
	const char *end = size ? line + size : line;
	bool is_addressed = false;

	if (size == 0 || envelope_at(line, end) != ENVELOPE_NONE)
		return size > 0;
	for (; line < end && *line != '\r' && *line != '\n';
		 line = line_after(line, end))
	{
		const char *colon = line;

		while (colon < end && g_ascii_isgraph(*colon) && *colon != ':')
			colon++;
		if (*line != ' ' && *line != '\t' && (colon == end || *colon != ':'))
			return false;
		is_addressed |=
			g_ascii_strncasecmp(line, "Subject:", colon - line + 1) == 0 ||
			g_ascii_strncasecmp(line, "MIME-Version:", colon - line + 1) == 0;
	}
	return is_addressed && line < end;
}

static GBytes *
contents_of(GMimePart *part)
{
	GMimeDataWrapper *wrapper = g_mime_part_get_content(part);
	GByteArray *decoded = g_byte_array_new();
	g_autoptr(GMimeStream) stream =
		g_mime_stream_mem_new_with_byte_array(decoded);

	g_mime_stream_mem_set_owner(GMIME_STREAM_MEM(stream), FALSE);
	if (wrapper)
		g_mime_data_wrapper_write_to_stream(wrapper, stream);
	return g_byte_array_free_to_bytes(decoded);
}

static bool
has_parameter(GMimePart *part, const char *name, const char *pattern)
{
	return text_matches(pattern, g_mime_object_get_content_type_parameter(
									 GMIME_OBJECT(part), name));
}

/* RFC 3676: a space may be put before a line, and one at its end joins it. */
static char *
unflow(GMimePart *part, const char *text)
{
	g_autoptr(GRegex) stuffing = g_regex_new("(?m)^ ", G_REGEX_RAW, 0, NULL);
	g_autoptr(GRegex) soft_break = g_regex_new(
		has_parameter(part, "delsp", "(?i)^yes$") ? "(?m)(?<!^|^--) \\r?\\n"
												  : "(?m)(?<!^|^--) \\K\\r?\\n",
		G_REGEX_RAW, 0, NULL);
	g_autofree char *unstuffed =
		g_regex_replace_literal(stuffing, text, -1, 0, "", 0, NULL);

	return g_regex_replace_literal(soft_break, unstuffed, -1, 0, "", 0, NULL);
}

/* A mail program may have recoded a pasted diff; git leaves its bytes alone. */
static GBytes *
body_of(GMimePart *part, bool mailed)
{
	GBytes *bytes = contents_of(part);
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);
	char *text;

	if (!mailed || size == 0 || !GMIME_IS_TEXT_PART(part))
		return bytes;
	text = g_utf8_validate_len(data, size, NULL) ||
				   !has_parameter(part, "charset", "(?i)^(?!utf-?8|us-ascii)")
			   ? g_strndup(data, size)
			   : g_mime_text_part_get_text(GMIME_TEXT_PART(part));
	g_bytes_unref(bytes);
	if (has_parameter(part, "format", "(?i)^flowed$"))
	{
		g_autofree char *flowed = text;

		text = unflow(part, flowed);
	}
	return g_bytes_new_take(text, strlen(text));
}

/* Adds the attachments, and leaves the parts of the body in "bodies". */
static bool
add_part(Reader *reader, Origin origin, GMimeObject *object, GPtrArray *bodies,
		 GError **error)
{
	g_autoptr(GBytes) bytes = NULL;
	GMimeContentType *type;

	if (!reader_enter(reader, &origin, error))
		return false;
	if (GMIME_IS_MESSAGE_PART(object))
		return add_message(
			reader, origin,
			g_mime_message_part_get_message(GMIME_MESSAGE_PART(object)),
			ENVELOPE_NONE, error);
	for (int i = 0; GMIME_IS_MULTIPART(object) &&
					i < g_mime_multipart_get_count(GMIME_MULTIPART(object));
		 i++)
		if (!add_part(reader, origin,
					  g_mime_multipart_get_part(GMIME_MULTIPART(object), i),
					  bodies, error))
			return false;
	if (!GMIME_IS_PART(object))
		return true;

	type = g_mime_object_get_content_type(object);
	origin.name = g_mime_part_get_filename(GMIME_PART(object));
	if (!origin.name && g_mime_content_type_is_type(type, "text", "plain"))
		g_ptr_array_add(bodies, object);
	else if (origin.name || !g_mime_content_type_is_type(type, "text", "html"))
	{

		bytes = contents_of(GMIME_PART(object));
		return reader->add_file(reader, origin, bytes, error);
	}
	return true;
}

static const char *
author_of(GMimeMessage *message)
{
	InternetAddressList *from = g_mime_message_get_from(message);
	InternetAddress *first = internet_address_list_length(from) > 0
								 ? internet_address_list_get_address(from, 0)
								 : NULL;
	const char *name = first ? internet_address_get_name(first) : NULL;

	if (name && *name)
		return name;
	return INTERNET_ADDRESS_IS_MAILBOX(first)
			   ? internet_address_mailbox_get_addr(
					 INTERNET_ADDRESS_MAILBOX(first))
			   : NULL;
}

static bool
has_patch_from(const Reader *reader, guint first)
{
	for (guint i = first; i < reader->input_files->len; i++)
	{
		const InputFile *file = reader->input_files->pdata[i];

		if (file->kind == INPUT_FILE_PATCH && !file->is_discussion)
			return true;
	}
	return false;
}

static void
add_body(Reader *reader, Origin origin, GMimePart *part, bool is_mailed)
{
	g_autoptr(GBytes) body = body_of(part, is_mailed);
	const char *mark = "Subject: [PATCH";

	/* A diff in a reply is a suggestion, unless it is a whole commit. */
	if (is_mailed && subject_is_reply(origin.subject))
	{
		origin.is_discussion =
			g_bytes_get_size(body) == 0 ||
			!memmem(g_bytes_get_data(body, NULL), g_bytes_get_size(body), mark,
					strlen(mark));
		origin.source = origin.subject;
		origin.subject = NULL;
	}
	reader_add_text(reader, &origin, body);
}

static bool
add_message(Reader *reader, Origin origin, GMimeMessage *message,
			Envelope envelope, GError **error)
{
	g_autoptr(GPtrArray) bodies = g_ptr_array_new();
	guint first = reader->input_files->len;
	GMimeObject *contents =
		message ? g_mime_message_get_mime_part(message) : NULL;
	Origin attached;
	bool is_mailed;

	if (!contents)
		return true;

	/* Else it is a patch with a description on top, and stays where it is. */
	is_mailed =
		envelope == ENVELOPE_MAILBOX ||
		(envelope == ENVELOPE_NONE && g_mime_message_get_message_id(message));
	origin.subject = g_mime_message_get_subject(message);
	if (is_mailed || !origin.author)
		origin.author = author_of(message);
	attached = origin;
	if (is_mailed)
	{
		GDateTime *date = g_mime_message_get_date(message);
		bool is_patch = subject_is_patch(origin.subject);

		origin.name = origin.container = NULL;
		origin.mailed = true;
		origin.date = date ? g_date_time_to_unix(date) : origin.date;
		attached = origin;

		/* The mails of a series belong together; any other stands alone. */
		if (!is_patch || subject_total(origin.subject) < 2)
		{
			attached.posting = ++reader->postings;
			attached.subject = NULL;
		}
		if (!is_patch)
			origin.posting = attached.posting;
	}

	if (!add_part(reader, attached, contents, bodies, error))
		return false;
	if (has_patch_from(reader, first))
		return true;

	/* Scripts stay beside a patch that is in the body. */
	for (guint i = first; i < reader->input_files->len; i++)
		if (((InputFile *) reader->input_files->pdata[i])->kind ==
			INPUT_FILE_SCRIPT)
			((InputFile *) reader->input_files->pdata[i])->posting =
				origin.posting;
	for (guint i = 0; i < bodies->len && !has_patch_from(reader, first); i++)
		add_body(reader, origin, bodies->pdata[i], is_mailed);
	return true;
}

static bool
parse_message(Reader *reader, Origin origin, const char *start, const char *end,
			  Envelope envelope, GError **error)
{
	g_autoptr(GMimeStream) stream =
		g_mime_stream_mem_new_with_buffer(start, end - start);
	g_autoptr(GMimeParser) parser = g_mime_parser_new_with_stream(stream);
	g_autoptr(GMimeMessage) message =
		g_mime_parser_construct_message(parser, NULL);
	g_autoptr(GBytes) bytes = NULL;

	if (message)
		return add_message(reader, origin, message, envelope, error);

	/* Its headers are broken, and its diff may yet be whole. */
	bytes = g_bytes_new(start, end - start);
	reader_add_text(reader, &origin, bytes);
	return reader_enter(reader, &origin, error);
}

/*
 * Is "line" among the parts of the mail at "start", as when one of them holds
 * a mailbox?  It is if their boundary has not been closed and comes again,
 * other than in the header of a later mail that happens to use the same.
 */
static bool
is_among_parts(const char *start, const char *line, const char *end)
{
	const char *body = start;
	g_autofree char *headers = NULL;
	g_autofree char *boundary = NULL;
	g_autofree char *closing = NULL;
	const char *next;

	while (body < line && *body != '\r' && *body != '\n')
		body = line_after(body, line);
	headers = g_strndup(start, body - start);
	if (!(boundary = text_capture("(?im)^Content-Type:(?:.|\\n[ \\t])*?"
								  "boundary=(?|\"([^\"]+)\"|([^\\s;]+))",
								  headers)))
		return false;
	closing = g_strconcat("\n--", boundary, "--", NULL);
	if (memmem(body, line - body, closing, strlen(closing)))
		return false;
	next = memmem(line, end - line, boundary, strlen(boundary));
	return next && memcmp(next - strlen("\n--"), "\n--", strlen("\n--")) == 0;
}

/* In a real mailbox, git's separator is the first line of an attachment. */
static const char *
end_of_message(const char *start, const char *end, Envelope envelope)
{
	const char *line = start;

	while (envelope != ENVELOPE_NONE &&
		   (line = memmem(line, end - line, "\nFrom ", strlen("\nFrom "))))
	{
		Envelope found = envelope_at(++line, end);

		if ((found == envelope || found == ENVELOPE_MAILBOX) &&
			!is_among_parts(start, line, end))
			return line;
	}
	return end;
}

bool
mail_add(Reader *reader, Origin origin, GBytes *bytes, GError **error)
{
	static bool initialised;
	size_t size;
	const char *start = g_bytes_get_data(bytes, &size);
	const char *end = start + size;

	if (!initialised)
		g_mime_init();
	initialised = true;

	while (start < end)
	{
		Envelope envelope = envelope_at(start, end);
		const char *next = end_of_message(start, end, envelope);

		/* The file's name gives no number to any one among several. */
		if (next < end && origin.name)
			origin.container = g_steal_pointer(&origin.name);
		if (!parse_message(reader, origin,
						   envelope == ENVELOPE_NONE ? start
													 : line_after(start, next),
						   next, envelope, error))
			return false;
		start = next;
	}
	return true;
}
