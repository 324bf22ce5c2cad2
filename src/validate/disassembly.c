/*
 * disassembly.c
 *	  Reading what "objdump -dl" says of a program or library.
 *
 * A server has two million lines of it, so no regular expression reads them.
 */
#include "validate/disassembly.h"

#include "build/source_file.h"
#include "common/json.h"

#define HEX_DIGITS "0123456789abcdef"

struct Disassembly
{
	const json_t *files;
	json_t *symbols;
	json_t *lines;
	json_t *names; /* what source_file_name() has said of each path */
	GChecksum *digest;
	GString *text; /* room for the instruction at hand */

	char *symbol; /* NULL before the first */
	bool is_cold;
	guint64 hash;
	const char *file; /* NULL if it is not PostgreSQL's */
	guint64 line;
};

Disassembly *
disassembly_new(const json_t *files)
{
	Disassembly *disassembly = g_new(Disassembly, 1);

	*disassembly = (Disassembly){.files = files,
								 .symbols = json_object(),
								 .lines = json_object(),
								 .names = json_object(),
								 .digest = g_checksum_new(G_CHECKSUM_SHA256),
								 .text = g_string_new(NULL)};
	return disassembly;
}

/* Clones and cold parts add up, in any order.  A double holds 53 bits. */
static void
end_symbol(Disassembly *disassembly)
{
	if (disassembly->symbol)
		json_add_number(
			json_object_at(disassembly->symbols, disassembly->symbol), "hash",
			(double) (disassembly->hash >> 24));
	g_clear_pointer(&disassembly->symbol, g_free);
	disassembly->hash = 0;
	disassembly->file = NULL;
}

/* The entries of the PLT and the like are no code of PostgreSQL's. */
static void
begin_symbol(Disassembly *disassembly, const char *name)
{
	size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");

	end_symbol(disassembly);
	disassembly->is_cold = strstr(name, ".cold") != NULL;
	if (length > 0 && strchr(".>", name[length]))
		disassembly->symbol = g_strndup(name, length);
}

static void
read_position(Disassembly *disassembly, const char *line)
{
	const char *colon = strrchr(line, ':');
	g_autofree char *path = g_strndup(line, colon ? colon - line : 0);

	if (!json_object_get(disassembly->names, path))
	{
		g_autofree char *canonical = g_canonicalize_filename(path, "/");
		g_autofree char *name = source_file_name(canonical);

		json_put_text(disassembly->names, path, name);
	}
	disassembly->file = json_text_at(disassembly->names, path);
	disassembly->line = colon ? g_ascii_strtoull(colon + 1, NULL, 10) : 0;
}

/* A new comment changes the line numbers that every ereport() after it passes.
 */
static void
mask_line_number(GString *text, guint64 line)
{
	const char *operand = strstr(text->str, "$0x");
	char *end;

	if (!operand)
		operand = strstr(text->str, "#0x");
	if (operand && g_str_has_prefix(text->str, "mov") &&
		g_ascii_strtoull(operand + 1, &end, 16) == line)
		g_string_erase(text, operand + 1 - text->str, end - operand - 1);
}

/* Of "call 4d70 <f.part.0+0x10>", keeps "call <f". */
static void
drop_target_address(GString *text)
{
	const char *target = strstr(text->str, " <");
	const char *address = target;
	size_t length;

	if (!target)
		return;
	while (address > text->str && g_ascii_isxdigit(address[-1]))
		address--;

	/* Data with no name is shown as an offset from whatever comes before it. */
	length = strchr(text->str, '#') && strchr(target, '+')
				 ? 0
				 : strcspn(target, ".+@>");
	g_string_truncate(text, target - text->str + length);
	g_string_erase(text, address - text->str, target - address);
}

static void
drop_displacement(GString *text)
{
	const char *end = strstr(text->str, "(%rip)");
	const char *start = end;

	while (end && start > text->str && strchr(HEX_DIGITS "x-", start[-1]))
		start--;
	if (end)
		g_string_erase(text, start - text->str, end - start);
}

static void
note_line(const Disassembly *disassembly)
{
	json_t *symbol = json_object_at(disassembly->symbols, disassembly->symbol);
	char digits[24];
	json_t *symbols;

	if (!disassembly->is_cold && !json_object_get(symbol, "file"))
		json_put_text(symbol, "file", disassembly->file);
	if (!json_object_get(disassembly->files, disassembly->file))
		return;
	g_snprintf(digits, sizeof(digits), "%" G_GUINT64_FORMAT, disassembly->line);
	symbols = json_object_at(
		json_object_at(disassembly->lines, disassembly->file), digits);
	json_put_flag(symbols, disassembly->symbol,
				  !disassembly->is_cold ||
					  json_flag_at(symbols, disassembly->symbol));
}

static bool
is_padding(const char *instruction)
{
	return g_str_has_prefix(instruction, "nop") ||
		   strstr(instruction, "cs nop") ||
		   streq(instruction, "xchg   %ax,%ax");
}

static void
read_instruction(Disassembly *disassembly, const char *instruction)
{
	GString *text = g_string_assign(disassembly->text, instruction);

	/* On Arm, a comment repeats the operand in decimal. */
	if (strstr(text->str, "//"))
		g_string_truncate(text, strstr(text->str, "//") - text->str);
	mask_line_number(text, disassembly->line);
	g_checksum_update(disassembly->digest, (const guchar *) text->str,
					  (gssize) text->len + 1);
	if (!disassembly->symbol || is_padding(text->str))
		return;
	drop_target_address(text);
	drop_displacement(text);

	/* FNV-1a.  objdump lines up its comments with spaces. */
	for (const char *c = text->str; *c; c++)
		if (!g_ascii_isspace(*c))
			disassembly->hash = (disassembly->hash ^ (guchar) *c) *
								G_GUINT64_CONSTANT(0x100000001b3);
	if (disassembly->file)
		note_line(disassembly);
}

void
disassembly_read_line(const char *line, void *disassembly)
{
	const char *address = line + strspn(line, " ");
	const char *rest = address + strspn(address, HEX_DIGITS);

	if (*line == '/')
		read_position(disassembly, line);
	else if (rest > address && g_str_has_prefix(rest, " <"))
		begin_symbol(disassembly, rest + 2);
	else if (rest > address && g_str_has_prefix(rest, ":\t"))
		read_instruction(disassembly, rest + 2);
}

json_t *
disassembly_finish(Disassembly *disassembly)
{
	json_t *record;

	end_symbol(disassembly);
	record = json_pack("{s:s, s:o, s:o}", "digest",
					   g_checksum_get_string(disassembly->digest), "symbols",
					   disassembly->symbols, "lines", disassembly->lines);
	json_decref(disassembly->names);
	g_checksum_free(disassembly->digest);
	g_string_free(disassembly->text, TRUE);
	g_free(disassembly);
	return record;
}
