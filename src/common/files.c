/*
 * files.c
 *	  Files and directory trees.
 */
#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/magic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "common/interrupt.h"

#define READ_CHUNK ((size_t) 64 << 20)

#define LUSTRE_MAGIC 0x0BD00BD0
#define GPFS_MAGIC 0x47504653
#define BEEGFS_MAGIC 0x19830326

bool
path_is_networked(const char *path)
{
	const guint32 kinds[] = {
		NFS_SUPER_MAGIC,  SMB_SUPER_MAGIC,	CIFS_SUPER_MAGIC,
		SMB2_SUPER_MAGIC, CEPH_SUPER_MAGIC, AFS_SUPER_MAGIC,
		LUSTRE_MAGIC,	  GPFS_MAGIC,		BEEGFS_MAGIC};
	struct statfs status = {0};

	statfs(path, &status);
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if ((guint32) status.f_type == kinds[i])
			return true;
	return false;
}

char *
file_peek(const char *path)
{
	char *text = NULL;

	g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

char *
file_head(const char *path)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);

	return file ? g_strndup(g_mapped_file_get_contents(file),
							MIN(g_mapped_file_get_length(file), READ_CHUNK))
				: NULL;
}

GBytes *
file_read(const char *path, int limit_mb, GError **error)
{
	/* A blocking open() of a pipe could not be interrupted. */
	g_auto(Fd) fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
						 : dup(STDIN_FILENO);
	g_autoptr(GString) bytes = g_string_new(NULL);
	const char *name = path ? path : "standard input";
	char buffer[65536];
	ssize_t count = -1;

	/* Not by its size: a pipe has none. */
	while (fd >= 0 && bytes->len <= (gsize) limit_mb << 20)
	{
		if (!interrupt_wait(fd, -1, error))
			return NULL;
		if ((count = read(fd, buffer, sizeof(buffer))) <= 0)
			break;
		g_string_append_len(bytes, buffer, count);
	}

	if (count < 0)
		refuse(error, "could not read \"%s\": %s", name, g_strerror(errno));
	else if (count > 0)
	{
		refuse(error, "\"%s\" is over the limit of %d MB", name, limit_mb);
		error_hint(error,
				   "check that it is the right file, or make it smaller");
	}
	else
		return g_string_free_to_bytes(g_steal_pointer(&bytes));
	return NULL;
}

bool
file_write(const char *path, const char *text, int mode, GError **error)
{
	return g_file_set_contents_full(path, text, -1,
									G_FILE_SET_CONTENTS_CONSISTENT |
										G_FILE_SET_CONTENTS_DURABLE,
									mode, error);
}

/* Some versions of GLib's own leave the end of a longer file in place. */
bool
file_overwrite_bytes(const char *path, const char *bytes, size_t size,
					 GError **error)
{
	FILE *file = fopen(path, "we");
	bool written = file && fwrite(bytes, 1, size, file) == size;

	return (file && fclose(file) == 0 && written) ||
		   fail_errno(error, "write", path);
}

bool
file_overwrite(const char *path, const char *text, GError **error)
{
	return file_overwrite_bytes(path, text, strlen(text), error);
}

static bool
write_and_close(Fd fd, const char *bytes, size_t size)
{
	FILE *file = fdopen(fd, "w");
	bool written = file && fwrite(bytes, 1, size, file) == size;

	return file && fclose(file) == 0 && written;
}

/* "old" is the file that is there, or NULL. */
static bool
save_by_renaming(const char *path, const struct stat *old, const char *bytes,
				 size_t size, GError **error)
{
	g_autofree char *dir = g_path_get_dirname(path);
	g_autofree char *draft = path_join(dir, ".pgdyno-XXXXXX");
	Fd fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, old ? 0600 : 0666);

	if (write_and_close(fd, bytes, size) &&
		(!old || chmod(draft, old->st_mode & ACCESSPERMS) == 0) &&
		rename(draft, path) == 0)
		return true;
	fail_errno(error, "write", path);
	if (fd >= 0)
		unlink(draft);
	return false;
}

/* A regular file is given its room before any of it is overwritten. */
static bool
save_in_place(const char *path, const char *bytes, size_t size, GError **error)
{
	Fd fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	struct stat status;

	if (fd < 0)
		return fail_errno(error, "write", path);
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
		((fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t) size) != 0 &&
		  (errno == ENOSPC || errno == EDQUOT)) ||
		 ftruncate(fd, (off_t) size) != 0))
	{
		fail_errno(error, "write", path);
		close(fd);
		return false;
	}
	return write_and_close(fd, bytes, size) || fail_errno(error, "write", path);
}

/* Would a new file of this name be the same to everyone as the old? */
static bool
is_replaceable(const char *path, const struct stat *old)
{
	g_autofree char *dir = g_path_get_dirname(path);
	struct stat parent;

	return S_ISREG(old->st_mode) && old->st_nlink == 1 &&
		   old->st_uid == geteuid() && old->st_gid == getegid() &&
		   access(path, W_OK) == 0 && access(dir, W_OK) == 0 &&
		   stat(dir, &parent) == 0 && parent.st_dev == old->st_dev;
}

bool
file_save(const char *path, const char *bytes, size_t size, GError **error)
{
	struct stat old;

	if (lstat(path, &old) != 0)
		return save_by_renaming(path, NULL, bytes, size, error);
	return is_replaceable(path, &old)
			   ? save_by_renaming(path, &old, bytes, size, error)
			   : save_in_place(path, bytes, size, error);
}

char *
file_sha256(const char *path, GError **error)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);

	if (!file)
		return NULL;
	return g_compute_checksum_for_data(
		G_CHECKSUM_SHA256, (const guchar *) g_mapped_file_get_contents(file),
		g_mapped_file_get_length(file));
}

bool
dir_make(const char *path, GError **error)
{
	return g_mkdir_with_parents(path, 0755) == 0 ||
		   fail_errno(error, "create directory", path);
}

static int
compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *) a, *(char *const *) b);
}

GPtrArray *
dir_list(const char *path)
{
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	const char *name;

	while (dir && (name = g_dir_read_name(dir)))
		g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, compare_names);
	return names;
}

static int
remove_entry(const char *path, const struct stat *status, int type,
			 struct FTW *place)
{
	return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool
tree_remove(const char *path, GError **error)
{
	return nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS) == 0 ||
		   errno == ENOENT || fail_errno(error, "remove", path);
}

bool
tree_walk(const char *path, FileVisitor visit, void *arg)
{
	g_autoptr(GPtrArray) names = NULL;
	struct stat status;

	if (lstat(path, &status) != 0)
		return true;
	if (!S_ISDIR(status.st_mode))
		return visit(path, &status, arg);
	names = dir_list(path);
	for (guint i = 0; i < names->len; i++)
	{
		g_autofree char *child = path_join(path, names->pdata[i]);

		if (!tree_walk(child, visit, arg))
			return false;
	}
	return true;
}

static bool
add_size(const char *path, const struct stat *status, void *bytes)
{
	*(double *) bytes += (double) status->st_size;
	return true;
}

double
tree_bytes(const char *path)
{
	double bytes = 0;

	tree_walk(path, add_size, &bytes);
	return bytes;
}

static bool
evict_file(const char *path, const struct stat *status, void *error)
{
	g_auto(Fd) fd = S_ISREG(status->st_mode)
						? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW)
						: -1;

	return !S_ISREG(status->st_mode) ||
		   (fd >= 0 &&
			(errno = posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED)) == 0) ||
		   fail_errno(error, "evict", path);
}

static bool
cache_file(const char *path, const struct stat *status, void *error)
{
	g_auto(Fd) fd = S_ISREG(status->st_mode)
						? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW)
						: -1;
	g_auto(Fd) sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
	ssize_t count = -1;

	while (fd >= 0 && (count = sendfile(sink, fd, NULL, READ_CHUNK)) > 0)
		if (!interrupt_check(error))
			return false;
	return !S_ISREG(status->st_mode) || count == 0 ||
		   fail_errno(error, "read", path);
}

bool
tree_set_cached(const char *path, bool cached, GError **error)
{
	return tree_walk(path, cached ? cache_file : evict_file, error);
}

bool
tree_flush(const char *path, GError **error)
{
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC);

	return (fd >= 0 && syncfs(fd) == 0) || fail_errno(error, "flush", path);
}

static bool
list_file(const char *path, const struct stat *status, void *listing)
{
	g_string_append_printf(
		listing, "%s %jd %jd.%ld\n", path, (intmax_t) status->st_size,
		(intmax_t) status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
	return true;
}

char *
tree_listing(const char *path)
{
	GString *listing = g_string_new(NULL);

	tree_walk(path, list_file, listing);
	return g_string_free(listing, FALSE);
}
