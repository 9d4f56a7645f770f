/* Files, threads and places as macOS has them. */
#include <crt_externs.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "os/file.h"
#include "os/machine.h"
#include "os/posix/variant.h"
#include "os/process.h"
#include "os/thread.h"

/* From <sys/xattr.h>, which zig's copy of the system headers lacks. */
int setxattr(const char *path, const char *name, const void *value, size_t size, uint32_t position,
             int options);
ssize_t getxattr(const char *path, const char *name, void *value, size_t size, uint32_t position,
                 int options);

enum { STACK_BYTES = 8 << 20 /* as on Linux; macOS gives 512 KB */ };

#define MARK "user.nsift.written"

const char *const os_browser[2] = {"open"};
const OsPlace os_cache_place = {"HOME", "/Library/Caches"};
/* No CUDA toolkit installs on macOS, so these programs are only looked for on PATH. */
const OsPlace os_nsys_places[] = {{0}};
const OsPlace os_nvdisasm_places[] = {{0}};
const OsPlace os_ncu_places[] = {{0}};

const char *const os_cairo_names[] = {"/opt/homebrew/lib/libcairo.2.dylib",
                                      "/usr/local/lib/libcairo.2.dylib", "libcairo.2.dylib", NULL};
const char os_cairo_advice[] = "brew install cairo";

struct timespec variant_written_at(const struct stat *status) {
    return status->st_mtimespec;
}

bool variant_pipe(int ends[2]) {
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

char **variant_environment(void) { return *_NSGetEnviron(); }

/* macOS has no listing that is promised to be safe in a signal handler. Only a run of nsys has a
 * folder to empty there. */
void os_empty_folder(const char *path) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(fd, entry->d_name, 0);
    if (folder)
        closedir(folder);
    else if (fd >= 0)
        close(fd);
}

void os_put_mark(const char *path, const char *mark) {
    setxattr(path, MARK, mark, strlen(mark), 0, 0);
}

size_t os_get_mark(const char *path, char *mark, size_t room) {
    ssize_t length = getxattr(path, MARK, mark, room, 0, 0);
    return length > 0 ? (size_t)length : 0;
}

void os_prefer_large_pages(void *block) { (void)block; }

void os_return_free_memory(void) {}

void *os_spill_resize(void *block, size_t size) {
    (void)block, (void)size;
    return NULL;
}

void os_spill_free(void *block) { (void)block; }

void os_tune_process(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= OPEN_MAX) return;
    files.rlim_cur = files.rlim_max < OPEN_MAX ? files.rlim_max : OPEN_MAX;
    setrlimit(RLIMIT_NOFILE, &files);
}

size_t os_cpu_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}

bool variant_start_thread(pthread_t *thread, void *(*work)(void *), void *state) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool started = pthread_create(thread, &attributes, work, state) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}
