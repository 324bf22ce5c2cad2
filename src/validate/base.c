/*
 * base.c
 *	  What a series is applied to, and measured against.
 *
 * A pinned release is kept as a git repository too, so that there is one way
 * to apply a patch, and a three-way merge can find the files it was made on.
 */
#include "validate/base.h"

#include "build/revision.h"
#include "common/interrupt.h"
#include "common/json.h"
#include "common/text.h"

void
base_free(Base *base)
{
	g_clear_pointer(&base->git_tree, git_tree_unref);
	json_decref(base->facts);
	g_free(base->spec);
	g_free(base->tree);
	g_free(base);
}

static bool
is_git(const Base *base)
{
	return g_str_has_prefix(base->spec, "git:");
}

/* Makes the revision the base, if it exists and no base is chosen yet. */
static bool
try_revision(Base *base, const Repository *repository, const char *revision,
			 const char *reason, GError **error)
{
	g_autofree char *commit = NULL;

	if (base->spec || !repository || !revision)
		return true;
	if (!repository_seek(repository, revision, &commit, error))
		return false;
	if (commit)
	{
		base->spec = g_strconcat("git:", commit, NULL);
		json_put_text(base->facts, "reason", reason);
	}
	return true;
}

static bool
choose_default(Base *base, const char *commit, GError **error)
{
	const char *dir = base->options->repo;
	bool is_absent;
	g_autoptr(GError) problem = NULL;
	g_autoptr(Repository) repository =
		repository_find(dir, &is_absent, &problem);
	g_autofree char *head =
		repository && dir ? repository_commit(repository, "HEAD", error) : NULL;

	/* Without ^{commit}, git accepts a full id without looking it up. */
	g_autofree char *named =
		commit ? g_strconcat(commit, "^{commit}", NULL) : NULL;

	if (!repository && (dir || !is_absent))
	{
		g_propagate_error(error, g_steal_pointer(&problem));
		return error_hint(error, "with --base stock, no repository is needed");
	}
	if ((dir && !head) ||
		!try_revision(base, repository, named,
					  "the series names it as its base commit", error) ||
		!try_revision(base, repository, "master",
					  "it is the repository's master branch", error) ||
		!try_revision(base, repository, "origin/master",
					  "it is the repository's origin/master", error))
		return false;
	if (!base->spec)
	{
		base->spec = g_strdup("stock");
		json_put_text(
			base->facts, "reason",
			"no PostgreSQL repository with a master branch was found");
	}
	return interrupt_check(error);
}

static GitTree *
open_revision(Base *base, GError **error)
{
	const char *revision = base->spec + strlen("git:");
	g_autoptr(Repository) repository =
		repository_open(base->options->repo, error);
	GitTree *git_tree =
		repository ? revision_git_tree(revision, base->options, error) : NULL;

	if (!git_tree)
		return NULL;
	base->is_instrumented = base->options->instrument;
	json_put_text(base->facts, "commit", git_tree->commit);
	json_object_update_new(base->facts,
						   repository_describe(repository, git_tree->commit));

	/* A branch may move while we work. */
	if (!streq(revision, "."))
	{
		g_free(base->spec);
		base->spec = g_strconcat("git:", git_tree->commit, NULL);
	}
	return git_tree;
}

static GitTree *
open_release(Base *base, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(base->spec, ":", 2);
	g_autoptr(Pin) pin = NULL;
	g_autoptr(Tarball) tarball = NULL;

	if (!streq(parts[0], "stock") && !streq(parts[0], "dyno"))
	{
		refuse(error, "\"%s\" has no source to patch", base->spec);
		error_hint(error, "--base takes git:REV, stock or dyno");
		return NULL;
	}
	if (!(pin = pin_load(parts[1], error)) ||
		!(tarball = tarball_get(pin, &base->options->fetch, error)))
		return NULL;
	base->is_instrumented = streq(parts[0], "dyno");
	json_put_text(base->facts, "version", tarball->version);
	return revision_of_tarball(tarball, base->is_instrumented, base->options,
							   error);
}

/* Master has a beta's version number until the new stable branch is made. */
static Branch
read_branch(const Base *base)
{
	g_autofree char *version = git_tree_version(base->git_tree);
	g_autoptr(Repository) repository =
		is_git(base) && text_matches("beta", version)
			? repository_open(base->options->repo, NULL)
			: NULL;
	g_autofree char *masters =
		repository
			? repository_ask(repository,
							 ARGV("for-each-ref", "--contains",
								  base->git_tree->commit, "refs/heads/master",
								  "refs/remotes/origin/master"),
							 NULL)
			: NULL;

	return (Branch){.major = text_capture_number("^(\\d{1,4})", version, 0),
					.is_master = text_matches("devel", version) ||
								 (masters && *masters)};
}

Base *
base_choose(const char *spec, const char *commit, const BuildOptions *options,
			GError **error)
{
	g_autoptr(Base) base = g_new(Base, 1);

	*base = (Base){
		.spec = g_strdup(spec), .options = options, .facts = json_object()};
	if (spec)
		json_put_text(base->facts, "reason", "the command line names it");
	if ((!spec && !choose_default(base, commit, error)) ||
		!(base->git_tree = is_git(base) ? open_revision(base, error)
										: open_release(base, error)) ||
		!build_system_choose(base->git_tree, options->build_system,
							 &base->system, error))
		return NULL;
	base->tree = g_strdup(base->git_tree->tree);
	base->branch = read_branch(base);
	json_put_text(base->facts, "spec", base->spec);
	json_put_text(base->facts, "wanted", commit);
	return g_steal_pointer(&base);
}

static BuildOptions
options_for(const Base *base, BuildVariant variant)
{
	BuildOptions options = *base->options;

	options.assertions |= variant.assertions;
	options.instrument |= variant.counters;
	if (variant.counters)
		options.leave_out = variant.leave_out;
	options.build_system = (char *) build_system_names[base->system];
	return options;
}

Build *
base_build(const Base *base, BuildVariant variant, GError **error)
{
	BuildOptions options = options_for(base, variant);
	g_autofree char *spec =
		variant.counters && !is_git(base)
			? g_strconcat("dyno", strchrnul(base->spec, ':'), NULL)
			: g_strdup(base->spec);

	return build_get(spec, &options, error);
}

BuildConfig *
base_build_config(const Base *base, BuildVariant variant, GError **error)
{
	BuildOptions options = options_for(base, variant);

	return build_config_for_tree(base->system, &options, error);
}
