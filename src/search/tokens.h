/*
 * tokens.h
 *	  SQL as a list of tokens, which is all that mutating and reducing it need.
 */
#ifndef SEARCH_TOKENS_H
#define SEARCH_TOKENS_H

#include "common/base.h"

/*
 * Takes any text, and returns an array of strings.  Comments and psql's
 * commands are left out.  A token that followed white space starts with a
 * space.
 */
extern GPtrArray *tokens_read(const char *sql);

/* The text of those from "from" to before "to", on one line */
extern char *tokens_join(const GPtrArray *tokens, guint from, guint to);

/* Without its space; empty past the end */
extern const char *token_at(const GPtrArray *tokens, guint i);

/* Is it one of these words or signs, in any letter case? */
extern bool token_is(const GPtrArray *tokens, guint i,
					 const char *const *words);

/* The bracket that closes the one at "open", or the number of tokens */
extern guint tokens_closing(const GPtrArray *tokens, guint open);

/* An object whose keys are its words, in lower case */
extern json_t *tokens_words(const char *sql);

/* Might it change the data, or lock rows? */
extern bool statement_writes(const char *sql);

/* A script's statements, as strings with no semicolon.  COPY's data is left
 * out. */
extern GPtrArray *tokens_split_script(const char *script);

#endif /* SEARCH_TOKENS_H */
