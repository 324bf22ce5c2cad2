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

/* The style sheet */
extern char *html_style(GError **error);

/* A whole page, around the markup "body".  "script" may be empty. */
extern char *html_frame(const char *title, const char *body,
						const json_t *document, const char *style,
						const char *script);

#endif /* RESULT_HTML_H */
