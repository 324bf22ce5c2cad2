/*
 * html.h
 *	  A report as one HTML file, which needs no other and no network.
 */
#ifndef RESULT_HTML_H
#define RESULT_HTML_H

#include "common/base.h"

/* Takes a result from store_load(), and its document. */
extern char *html_render(const json_t *result, const json_t *document,
						 GError **error);

#endif /* RESULT_HTML_H */
