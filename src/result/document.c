/*
 * document.c
 *	  A stored result, analysed: what --json prints and all reports show.
 */
#include "result/document.h"

#include "analysis/nodes.h"
#include "common/json.h"
#include "result/kinds.h"
#include "store/records.h"

#define DOCUMENT_FORMAT 1

json_t *
document_new(json_t *fields)
{
	json_t *document = json_pack("{s:i, s:n}", "format", DOCUMENT_FORMAT, "id");

	json_object_update_new(document, fields);
	return document;
}

json_t *
document_of(const json_t *result, GError **error)
{
	const ResultKind *kind = result_kind(result, error);
	json_t *document;

	if (!kind || (kind->format_key &&
				  !format_check(result_get(result, id),
								json_number_at(result_get(result, plan),
											   kind->format_key),
								kind->format, error)))
		return NULL;
	document = document_new(NULL);
	json_copy_fields(document, result,
					 ARGV("id", "kind", "created", "status", "error",
						  "imported", "machine"));
	json_object_set_new(document, "meaningless",
						json_boolean(nodes_times_are_meaningless(result)));
	kind->summarise(result, document);
	json_copy_fields(document, json_object_get(result, "plan"), ARGV("work"));
	return document;
}
