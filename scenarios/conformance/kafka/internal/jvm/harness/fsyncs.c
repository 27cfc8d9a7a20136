// Preloaded into a broker, this appends a line to the file $FSYNC_JOURNAL for each fsync and
// truncation: "sync|cut MICROSECONDS LENGTH PATH". So a power loss knows what was on disk.
// While the file $FSYNC_JOURNAL.failing exists, fsyncs fail.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

// A line that is missing from the journal would become a loss that never was, so any error aborts.
static void path_of(int fd, char path[PATH_MAX]) {
	char link[32];
	snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
	int n = readlink(link, path, PATH_MAX - 1);
	if (n < 0) abort();
	path[n] = 0;
}

// The broker's copy of the metadata log is spared, as if it had a disk of its own.
static int failing(int fd) {
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s.failing", getenv("FSYNC_JOURNAL"));
	if (access(path, F_OK) != 0) return 0;
	path_of(fd, path);
	return strstr(path, "/__cluster_metadata-") == NULL;
}

static void note(const char *what, int fd, long long length) {
	char path[PATH_MAX], line[PATH_MAX + 64];
	path_of(fd, path);
	struct timeval now;
	gettimeofday(&now, NULL);
	int journal = open(getenv("FSYNC_JOURNAL"), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	if (journal < 0) abort();
	int n = snprintf(line, sizeof line, "%s %lld %lld %s\n", what, now.tv_sec * 1000000LL + now.tv_usec, length, path);
	if (write(journal, line, n) != n) abort();
	close(journal);
}

static int sync_by(const char *name, int fd) {
	struct stat before;
	if (fstat(fd, &before) != 0) return -1;
	if (failing(fd)) {
		errno = EIO;
		return -1;
	}
	int result = ((int (*)(int))dlsym(RTLD_NEXT, name))(fd);
	if (result == 0) note("sync", fd, before.st_size);
	return result;
}

int fsync(int fd) { return sync_by("fsync", fd); }

int fdatasync(int fd) { return sync_by("fdatasync", fd); }

int ftruncate64(int fd, off64_t length) {
	int result = ((int (*)(int, off64_t))dlsym(RTLD_NEXT, "ftruncate64"))(fd, length);
	if (result == 0) note("cut", fd, length);
	return result;
}
