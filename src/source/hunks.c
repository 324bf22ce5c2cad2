/*
 * hunks.c
 *	  What "git apply" and GNU patch say of a patch's hunks.
 */
#include "source/hunks.h"

#include "common/json.h"
#include "common/text.h"

const char *
hunks_moved(const char *output, json_t *moved)
{
	g_auto(GStrv) lines = g_strsplit(output ? output : "", "\n", -1);
	g_autofree char *file = NULL;
	bool has_fuzz = false;

	json_array_clear(moved);
	for (char **line = lines; *line; line++)
	{
		char *named = text_capture(
			"^(?:patching file|Checking patch) (.*?)(?:\\.\\.\\.)?$", *line);
		int hunk = text_capture_number("^Hunk #(\\d+) succeeded", *line, 0);
		json_t *move;

		if (named)
		{
			g_free(file);
			file = named;
		}
		if (hunk == 0)
			continue;
		json_array_append_new(moved, move = json_object());
		json_put_text(move, "file", file);
		json_put_number(move, "hunk", hunk);
		json_put_number(move, "offset",
						text_capture_number("offset (-?\\d+)", *line, 0));
		json_put_number(move, "fuzz",
						text_capture_number("fuzz (\\d+)", *line, 0));
		has_fuzz |= json_number_at(move, "fuzz") > 0;
	}
	return has_fuzz ? "fuzz" : json_array_size(moved) > 0 ? "offset" : "exact";
}

char *
hunks_refused(const char *output)
{
	/* Of each file's lines, keep those up to its last failed hunk. */
	g_auto(GStrv) complaints = text_capture_all(
		"(?m)^(patching file "
		".*(?:\\n(?:Hunk|Reversed).*)*\\n(?:Hunk.*FAILED|Reversed).*|"
		"(?:patch: |File .* is not empty|The next patch would|Not "
		"deleting|Ignoring potentially|"
		"Invalid file name|File .*binary|\\|(?:\\+\\+\\+|\\*\\*\\*) ).*|can't "
		"find file to patch)",
		output);

	return g_strjoinv("\n", complaints);
}
