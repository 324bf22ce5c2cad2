/*
 * pages.h
 *	  What the pages of a track's site say.
 */
#ifndef TRACK_PAGES_H
#define TRACK_PAGES_H

#include "report/chart.h"

/* A document, and its changes in the groups that the pages need */
typedef struct Pages
{
	const json_t *document;
	json_t *by_commit;
	json_t *by_workload;
	json_t *creep_by_workload;
	json_t *creep_by_commit; /* each with "workload" */
} Pages;

extern Pages pages_of(const json_t *document);
extern void pages_clear(Pages *pages);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pages, pages_clear)

/* The history has so many pages, and each keeps its commits as it grows. */
extern size_t pages_of_history(const Pages *pages);
extern char *pages_history_path(size_t number);

extern void page_index(const Pages *pages, Writer *writer);
extern void page_history(const Pages *pages, size_t number, Writer *writer);
extern void page_commit(const Pages *pages, size_t position, Writer *writer);
extern void page_workload(const Pages *pages, const json_t *series,
						  Charts *charts);

/* An Atom feed, with an entry for each commit that has a step */
extern char *pages_feed(const Pages *pages);

#endif /* TRACK_PAGES_H */
