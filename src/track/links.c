/*
 * links.c
 *	  The paths of the pages of a track's site.
 */
#include "track/links.h"

#include "common/text.h"

char *
link_to_commit(const char *root, const char *id)
{
	return root ? g_strdup_printf("%s" SITE_COMMITS "/%s.html", root, id)
				: NULL;
}

/* The name of a query is its SQL. */
char *
link_to_workload(const char *root, const char *name)
{
	g_autofree char *checksum = NULL;

	if (!root || !name)
		return NULL;
	if (text_matches("^[a-z0-9][a-z0-9_-]{0,79}\\z", name))
		return g_strdup_printf("%s" SITE_WORKLOADS "/%s.html", root, name);
	checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
	return g_strdup_printf("%s" SITE_WORKLOADS "/_%.16s.html", root, checksum);
}

char *
link_to_mail(const char *root, const char *id)
{
	return root ? g_strdup_printf("%s" SITE_MAIL "/%s.txt", root, id) : NULL;
}
