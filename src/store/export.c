/*
 * export.c
 *	  A result in a file of its own, to be sent elsewhere.
 *
 * It is gzipped JSON: {"format": 1, "pgdyno_result": ...}.  It holds what was
 * measured and no analysis, so a later pgdyno reads it as it does its own.
 */
#include "store/export.h"

#include <zlib.h>

#include "common/files.h"
#include "common/json.h"
#include "common/text.h"
#include "store/records.h"

#define EXPORT_FORMAT 1
#define RESULT_KEY "pgdyno_result"

/* Packed or not; ten hours with a row for every second take about 10 MB. */
#define LIMIT_MB 256

/* In memory, one can take a hundred times its bytes. */
#define MOST_VALUES 10000000

#define GZIP_WINDOW (16 + MAX_WBITS)
#define CHUNK 65536

/*
 * What reports take for granted.  A field that is named must be of that kind,
 * and one with a "?" may be missing or null.
 */
#define SAMPLE "{'round': 0, 'side': 0, 'metrics': {}, 'details': {}}"
#define SHAPE                                                                  \
	"{'id': '', 'kind': '', 'created': '', 'status': '', '?error': '',"        \
	" 'machine': {}, 'plan': {'?good': '', '?metric': '',"                     \
	"   '?command': [''], '?outcome': {'changes': [{}]},"                      \
	"   '?work': {'command': [''], 'files': {}, 'patches': [['']],"            \
	"     'workloads': [{'name': '', 'settings': {}}]}},"                      \
	" 'cells': [{'?label': '', '?pair': {'a': '', 'b': '', 'purpose': ''},"    \
	"   '?failure': {'side': 0, 'error': ''}, '?sides': [{}],"                 \
	"   'samples': [" SAMPLE "], 'evidence': [" SAMPLE "]}]}"

/* Or a few more: these characters occur in strings too. */
static bool
check_values(const char *text, const char *name, GError **error)
{
	int count = 0;

	while (count <= MOST_VALUES && (text = strpbrk(text, "{[,")))
	{
		count++;
		text++;
	}
	return count <= MOST_VALUES ||
		   refuse(error, "\"%s\" has over %d values, the limit of an export",
				  name, MOST_VALUES);
}

bool
export_write(const char *path, const json_t *result, GError **error)
{
	g_autoptr(json_t) export =
		json_pack("{s:i, s:O}", "format", EXPORT_FORMAT, RESULT_KEY, result);
	g_autofree char *text = json_dumps(export, JSON_COMPACT);
	size_t length = strlen(text);
	z_stream stream = {.next_in = (Bytef *) text, .avail_in = length};
	g_autofree char *packed = NULL;
	bool success;

	if (length > (size_t) LIMIT_MB << 20)
		return refuse(error,
					  "the result has over %d MB, and could not be imported",
					  LIMIT_MB);
	if (!check_values(text, result_get(result, id), error))
		return false;
	if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
					 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return fail(error, "zlib does not start");
	stream.avail_out = deflateBound(&stream, length);
	stream.next_out = (Bytef *) (packed = g_malloc(stream.avail_out));
	success = deflate(&stream, Z_FINISH) == Z_STREAM_END ||
			  fail(error, "zlib failed");
	deflateEnd(&stream);
	return success && file_save(path, packed, stream.total_out, error);
}

/* A browser or a mail program may have unpacked it already. */
static GString *
unpack(GBytes *bytes, const char *name, GError **error)
{
	gsize size;
	const char *data = g_bytes_get_data(bytes, &size);
	z_stream stream = {.next_in = (Bytef *) data, .avail_in = size};
	g_autoptr(GString) text = g_string_new(NULL);
	int status;

	if (size < 2 || memcmp(data, "\x1f\x8b", 2) != 0)
		return g_string_new_len(data, (gssize) size);
	for (status = inflateInit2(&stream, GZIP_WINDOW);
		 status == Z_OK && text->len <= (size_t) LIMIT_MB << 20;)
	{
		char chunk[CHUNK];

		stream.next_out = (Bytef *) chunk;
		stream.avail_out = CHUNK;
		status = inflate(&stream, Z_NO_FLUSH);
		g_string_append_len(text, chunk, CHUNK - stream.avail_out);
	}
	inflateEnd(&stream);
	if (status == Z_STREAM_END)
		return g_steal_pointer(&text);
	if (status == Z_OK)
		refuse(error, "\"%s\" unpacks to over %d MB", name, LIMIT_MB);
	else
	{
		refuse(error, "\"%s\" is damaged or cut short", name);
		error_hint(error, "have it sent again");
	}
	return NULL;
}

/* The first field that does not have the shape's kind, or NULL */
static const char *
misfit(json_t *value, json_t *shape, const char *name)
{
	const char *key;
	const char *wrong = NULL;
	json_t *item;
	size_t i;

	if (json_is_number(shape)
			? !json_is_integer(value)
			: !value || json_typeof(value) != json_typeof(shape))
		return name;
	json_array_foreach(value, i, item)
		wrong = wrong ? wrong : misfit(item, json_array_get(shape, 0), name);
	json_object_foreach(shape, key, item)
	{
		json_t *field = json_object_get(value, key + (*key == '?'));

		if (!wrong && (*key != '?' || (field && !json_is_null(field))))
			wrong = misfit(field, item, key + (*key == '?'));
	}
	return wrong;
}

static bool
check_shape(json_t *result, const char *name, GError **error)
{
	g_autofree char *text = g_strdelimit(g_strdup(SHAPE), "'", '"');
	g_autoptr(json_t) shape = json_loads(text, 0, NULL);
	const char *wrong = misfit(result, shape, RESULT_KEY);
	const char *name_field =
		streq(result_get(result, kind), "bisect") ? "pair" : "label";
	json_t *cell;
	size_t i;

	json_array_foreach(result_get(result, cells), i, cell)
	{
		const json_t *value = json_object_get(cell, name_field);

		if (!value || json_is_null(value))
			wrong = name_field;
	}
	if (!wrong &&
		!text_matches("^\\d{8}-\\d{6}-[0-9a-f]{4}\\z", result_get(result, id)))
		wrong = "id";
	return !wrong ||
		   refuse(error,
				  "\"%s\" is damaged: its field \"%s\" is missing or wrong",
				  name, wrong) ||
		   error_hint(error, "export it again");
}

json_t *
export_read(const char *path, GError **error)
{
	const char *name = path ? path : "standard input";
	g_autoptr(GBytes) bytes = file_read(path, LIMIT_MB, error);
	g_autoptr(GString) text = bytes ? unpack(bytes, name, error) : NULL;
	size_t skipped =
		text && g_str_has_prefix(text->str, TEXT_BOM) ? strlen(TEXT_BOM) : 0;
	g_autoptr(json_t) export =
		text && check_values(text->str, name, error)
			? json_loadb(text->str + skipped, text->len - skipped, 0, NULL)
			: NULL;
	json_t *result = json_object_get(export, RESULT_KEY);

	if (!result && !*error)
	{
		refuse(error, "\"%s\" is not an exported result", name);
		error_hint(
			error,
			"make one with \"pgdyno export\"; a report cannot be imported");
	}
	if (result &&
		format_check(name, json_number_at(export, "format"), EXPORT_FORMAT,
					 error) &&
		check_shape(result, name, error))
		return json_incref(result);
	error_recast(error, DYNO_ERROR_FAILED, DYNO_ERROR_USAGE);
	return NULL;
}
