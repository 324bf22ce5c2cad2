/*
 * site.c
 *	  A track as a directory of static pages, which need no network.
 */
#include "result/site.h"

#include "common/files.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"
#include "result/csv.h"
#include "result/html.h"
#include "track/commit_report.h"
#include "track/links.h"
#include "track/pages.h"
#include "track/report.h"

/* It shows that the directory is a site, even one that was cut short. */
#define MARK_FILE ".pgdyno-site"

/* Between pages that share a writer.  No text of a user's has one. */
#define PAGE_BREAK "\v"

/* The names that we make in the subdirectories */
#define OUR_FILES "^([\\w-]+\\.html|[0-9a-f]{40,64}\\.txt)\\z"

typedef struct Site
{
	const Pages *pages;
	const char *dir;
	const char *style;
	json_t *written; /* its keys are paths in the site */
} Site;

/* Takes over "name" and "text". */
static bool
save(const Site *site, char *name, char *text, GError **error)
{
	g_autofree char *path = path_join(site->dir, name);
	bool success = file_overwrite(path, text, error) && interrupt_check(error);

	json_put_flag(site->written, name, true);
	g_free(name);
	g_free(text);
	return success;
}

static bool
save_page(const Site *site, char *name, const char *title, const char *body,
		  GError **error)
{
	return save(site, name,
				html_frame(title, body, site->pages->document, site->style, ""),
				error);
}

static bool
save_written(const Site *site, char *name, const Writer *writer, GError **error)
{
	return save_page(site, name, writer->headlines->str, writer->text->str,
					 error);
}

static bool
write_commits(const Site *site, GError **error)
{
	const Pages *pages = site->pages;
	json_t *commit;
	size_t i;

	json_array_foreach(json_object_get(pages->document, "history"), i, commit)
	{
		const char *id = json_text_at(commit, "id");
		const json_t *changes = json_object_get(pages->by_commit, id);
		g_autoptr(Writer) writer = writer_new(WRITER_HTML);

		page_commit(pages, i, writer);
		if (!save_written(site, link_to_commit("", id), writer, error) ||
			(track_has_regression(changes) &&
			 !save(site, link_to_mail("", id),
				   report_commit_mail(pages->document, changes), error)))
			return false;
	}
	for (i = 0; i < pages_of_history(pages); i++)
	{
		g_autoptr(Writer) writer = writer_new(WRITER_HTML);

		page_history(pages, i, writer);
		if (!save_written(site, pages_history_path(i), writer, error))
			return false;
	}
	return true;
}

/* The pages share a writer, so that gnuplot is started only once. */
static bool
write_workloads(const Site *site, GError **error)
{
	const json_t *all = json_object_get(site->pages->document, "series");
	g_autoptr(Writer) writer = writer_new(WRITER_HTML);
	g_autoptr(Charts) charts = charts_new(writer);
	g_auto(GStrv) bodies = NULL;
	json_t *series;
	size_t i;

	json_array_foreach(all, i, series)
	{
		page_workload(site->pages, series, charts);
		g_string_append(writer->text, PAGE_BREAK);
	}
	if (!charts_finish(charts, error))
		return false;
	bodies = g_strsplit(writer->text->str, PAGE_BREAK, -1);
	json_array_foreach(all, i, series)
	{
		const char *name = json_text_at(series, "name");

		if (!save_page(site, link_to_workload("", name), name, bodies[i],
					   error))
			return false;
	}
	return true;
}

/* The index comes last, so that its links lead somewhere. */
static bool
write_top(const Site *site, const json_t *result, GError **error)
{
	g_autoptr(Writer) writer = writer_new(WRITER_HTML);

	page_index(site->pages, writer);
	return save(site, g_strdup("feed.xml"), pages_feed(site->pages), error) &&
		   save(site, g_strdup("series.csv"), csv_render(result), error) &&
		   save(site, g_strdup("track.json"),
				json_dumps(site->pages->document,
						   JSON_COMPACT | JSON_REAL_PRECISION(9)),
				error) &&
		   save_written(site, g_strdup("index.html"), writer, error);
}

static bool
prepare_dir(const char *dir, GError **error)
{
	g_autoptr(GPtrArray) names = dir_list(dir);
	g_autofree char *mark = path_join(dir, MARK_FILE);

	for (guint i = 0; !path_exists(mark) && i < names->len; i++)
		if (*(const char *) names->pdata[i] != '.')
			return refuse(error, "\"%s\" is not empty, and is not a site",
						  dir) ||
				   error_hint(error, "name a new directory");
	if (!dir_make(dir, error) || !file_overwrite(mark, "", error))
		return false;
	for (const char *const *name =
			 ARGV(SITE_COMMITS, SITE_WORKLOADS, SITE_MAIL);
		 *name; name++)
	{
		g_autofree char *path = path_join(dir, *name);

		if (!dir_make(path, error))
			return false;
	}
	return true;
}

/* After a force-push, a page or a mail could be about a commit that is gone. */
static bool
remove_stale(const Site *site, const char *subdir, GError **error)
{
	g_autofree char *dir = path_join(site->dir, subdir);
	g_autoptr(GPtrArray) names = dir_list(dir);

	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *name = path_join(subdir, names->pdata[i]);
		g_autofree char *path = path_join(site->dir, name);

		if (!json_flag_at(site->written, name) &&
			text_matches(OUR_FILES, names->pdata[i]) && unlink(path) != 0)
			return fail_errno(error, "remove", path);
	}
	return true;
}

bool
site_write(const json_t *result, const json_t *document, const char *dir,
		   GError **error)
{
	g_auto(Pages) pages = pages_of(document);
	g_autoptr(json_t) written = json_object();
	g_autofree char *style = NULL;
	Site site = {&pages, dir, NULL, written};

	if (!streq(json_text_at(document, "kind"), "track"))
		return refuse(error,
					  "only a track is written to a directory, and %s is "
					  "a result of %s",
					  json_text_at(document, "id"),
					  json_text_at(document, "kind")) ||
			   error_hint(error, "name a file, such as report.html, or give "
								 "the id of a track");
	return (site.style = style = html_style(error)) &&
		   prepare_dir(dir, error) && write_commits(&site, error) &&
		   write_workloads(&site, error) && write_top(&site, result, error) &&
		   remove_stale(&site, SITE_COMMITS, error) &&
		   remove_stale(&site, SITE_WORKLOADS, error) &&
		   remove_stale(&site, SITE_MAIL, error);
}
