// Preloaded into a broker, this appends a line to the file $FSYNC_JOURNAL for each fsync and
// truncation: "sync|cut MICROSECONDS LENGTH PATH". So a power loss knows what was on disk.
// While a file DIR.failing exists, fsyncs under DIR fail. While DIR.dead exists, writes fail too.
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
#include <sys/uio.h>
#include <unistd.h>

// A line that is missing from the journal would become a loss that never was, so any error aborts.
static void path_of(int fd, char path[PATH_MAX]) {
	char link[32];
	snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
	int n = readlink(link, path, PATH_MAX - 1);
	if (n < 0) abort();
	path[n] = 0;
}

// marked reports whether a marker stands beside the path, or beside a directory above it.
static int marked(const char *path, const char *suffix) {
	char marker[PATH_MAX + 16];
	for (int n = strlen(path); n > 0; n--) {
		if (path[n] != '/' && path[n] != 0) continue;
		snprintf(marker, sizeof marker, "%.*s%s", n, path, suffix);
		if (access(marker, F_OK) == 0) return 1;
	}
	return 0;
}

// A failing directory spares the broker's copy of the metadata log, which the model's brokers never sync.
static int failing(int fd) {
	char path[PATH_MAX];
	path_of(fd, path);
	return marked(path, ".dead") || (marked(path, ".failing") && strstr(path, "/__cluster_metadata-") == NULL);
}

// refuses sets errno if a write to the file must fail.
static int refuses(int fd) {
	struct stat file;
	if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode)) return 0;
	char path[PATH_MAX];
	path_of(fd, path);
	if (!marked(path, ".dead")) return 0;
	errno = EIO;
	return 1;
}

// Sockets are written often, so each of these looks its function up only once.
ssize_t write(int fd, const void *data, size_t size) {
	static ssize_t (*next)(int, const void *, size_t);
	if (!next) next = dlsym(RTLD_NEXT, "write");
	return refuses(fd) ? -1 : next(fd, data, size);
}

ssize_t pwrite64(int fd, const void *data, size_t size, off64_t at) {
	static ssize_t (*next)(int, const void *, size_t, off64_t);
	if (!next) next = dlsym(RTLD_NEXT, "pwrite64");
	return refuses(fd) ? -1 : next(fd, data, size, at);
}

ssize_t writev(int fd, const struct iovec *parts, int count) {
	static ssize_t (*next)(int, const struct iovec *, int);
	if (!next) next = dlsym(RTLD_NEXT, "writev");
	return refuses(fd) ? -1 : next(fd, parts, count);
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
