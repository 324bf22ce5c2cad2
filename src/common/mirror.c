/*
 * mirror.c
 *	  Copying a directory tree by writing only the blocks that differ.
 */
#include "common/mirror.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "common/command.h"
#include "common/files.h"
#include "common/interrupt.h"

#define COPY_CHUNK ((size_t) 64 << 20)
#define COMPARE_CHUNK ((size_t) 64 << 10)

static bool
copy_file(const char *from, const char *to, const struct stat *status,
		  GError **error)
{
	g_auto(Fd) in = open(from, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
	g_auto(Fd) out = -1;
	const struct timespec times[] = {status->st_atim, status->st_mtim};
	ssize_t copied;

	if (in < 0)
		return fail_errno(error, "read", from);
	out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			   status->st_mode & ACCESSPERMS);
	if (out < 0)
		return fail_errno(error, "create", to);

	/* copy_file_range() shares blocks where the file system can. */
	do
	{
		if (!interrupt_check(error))
			return false;
		copied = copy_file_range(in, NULL, out, NULL, COPY_CHUNK, 0);
		if (copied < 0)
			copied = sendfile(out, in, NULL, COPY_CHUNK);
	} while (copied > 0);

	return (copied == 0 && futimens(out, times) == 0) ||
		   fail_errno(error, "write", to);
}

/* A round changes few pages of a table, and writing costs more than reading. */
static bool
mend_file(const char *from, const char *to, const struct stat *status,
		  GError **error)
{
	g_auto(Fd) in = open(from, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
	g_auto(Fd) out = open(to, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
	g_autofree char *wanted = g_malloc(COMPARE_CHUNK);
	g_autofree char *present = g_malloc(COMPARE_CHUNK);
	const struct timespec times[] = {status->st_atim, status->st_mtim};
	ssize_t count;

	if (out < 0 || ftruncate(out, status->st_size) != 0)
		return fail_errno(error, "write", to);
	for (off_t at = 0; (count = pread(in, wanted, COMPARE_CHUNK, at)) > 0;
		 at += count)
	{
		if (!interrupt_check(error))
			return false;
		if ((pread(out, present, count, at) != count ||
			 memcmp(wanted, present, count) != 0) &&
			(count = pwrite(out, wanted, count, at)) < 0)
			return fail_errno(error, "write", to);
	}
	if (count < 0)
		return fail_errno(error, "read", from);
	return futimens(out, times) == 0 || fail_errno(error, "write", to);
}

static bool
mirror_directory(const char *from, const char *to, GError **error)
{
	g_autoptr(GPtrArray) wanted = dir_list(from);
	g_autoptr(GPtrArray) present = dir_list(to);

	for (guint i = 0; i < present->len; i++)
	{
		g_autofree char *source = path_join(from, present->pdata[i]);
		g_autofree char *target = path_join(to, present->pdata[i]);
		struct stat status;

		if (lstat(source, &status) != 0 && !tree_remove(target, error))
			return false;
	}
	for (guint i = 0; i < wanted->len; i++)
	{
		g_autofree char *source = path_join(from, wanted->pdata[i]);
		g_autofree char *target = path_join(to, wanted->pdata[i]);

		if (!tree_mirror(source, target, error))
			return false;
	}
	return true;
}

static bool
create_like(const char *from, const char *to, const struct stat *status,
			GError **error)
{
	g_autofree char *link = NULL;

	if (S_ISDIR(status->st_mode))
		return mkdir(to, status->st_mode & ACCESSPERMS) == 0 ||
			   fail_errno(error, "create directory", to);
	if (!S_ISLNK(status->st_mode))
		return copy_file(from, to, status, error);
	link = g_file_read_link(from, error);
	return link &&
		   (symlink(link, to) == 0 || fail_errno(error, "create link", to));
}

static bool
is_current(const struct stat *source, const struct stat *target)
{
	if ((source->st_mode & S_IFMT) != (target->st_mode & S_IFMT))
		return false;
	return S_ISDIR(source->st_mode) ||
		   (source->st_size == target->st_size &&
			source->st_mtim.tv_sec == target->st_mtim.tv_sec &&
			source->st_mtim.tv_nsec == target->st_mtim.tv_nsec);
}

/* A file that grew by mending would have holes where a table has zeros. */
static bool
can_mend(const struct stat *source, const struct stat *target)
{
	return S_ISREG(source->st_mode) && source->st_mode == target->st_mode &&
		   source->st_uid == target->st_uid && target->st_nlink == 1 &&
		   source->st_size <= target->st_size;
}

bool
tree_mirror(const char *from, const char *to, GError **error)
{
	struct stat source;
	struct stat target = {0};

	if (lstat(from, &source) != 0)
		return fail_errno(error, "read", from);

	if (lstat(to, &target) != 0 || !is_current(&source, &target))
	{
		if (can_mend(&source, &target))
			return mend_file(from, to, &source, error);
		if (!tree_remove(to, error) || !create_like(from, to, &source, error))
			return false;
		if (geteuid() == 0 && lchown(to, source.st_uid, source.st_gid) != 0)
			return fail_errno(error, "change the owner of", to);
	}
	return !S_ISDIR(source.st_mode) || mirror_directory(from, to, error);
}

bool
tree_link(const char *from, const char *to, GError **error)
{
	g_autofree char *parent = g_path_get_dirname(to);

	return dir_make(parent, error) &&
		   (command_run(&(Command){.argv = ARGV("cp", "-alT", "--", from, to)},
						NULL, NULL) ||
			(interrupt_check(error) && tree_mirror(from, to, error)));
}
