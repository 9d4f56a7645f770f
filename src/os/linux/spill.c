/* Memory that lies in temporary files. The system reads and writes their pages as they are used,
 * and may evict them at any time, so a program with many such blocks needs little memory. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/machine.h"
#include "os/thread.h"

enum { MOST_SPILLS = 64, SWEEP_MS = 10, MOST_RESIDENT = 384 << 20 };

typedef struct {
    void *block; /* NULL for a free place */
    size_t size;
    int fd;
} Spill;

static Spill spills[MOST_SPILLS];
static OsLock lock = OS_LOCK_START;

static Spill *spill_of(const void *block) {
    for (Spill *spill = spills; spill < spills + MOST_SPILLS; spill++)
        if (spill->block == block) return spill;
    return NULL;
}

/* The third number of /proc/self/statm counts the pages of files that the process has in use. */
static size_t resident_bytes(int statm) {
    char text[128] = "";
    char *at = text;
    size_t pages = 0;
    if (pread(statm, text, sizeof text - 1, 0) < 0) return 0;
    for (int i = 0; i < 3; i++) pages = strtoul(at, &at, 10);
    return pages * (size_t)getpagesize();
}

/* Pages stay the process's until it lets go of them, and a job scheduler that watches its size
 * would end it. Letting go changes no content. Scattered reads can map gigabytes between two
 * sweeps. */
static void sweep(void *unused) {
    (void)unused;
    int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (statm < 0) return;
    for (;;) {
        os_sleep_ms(SWEEP_MS);
        if (resident_bytes(statm) < MOST_RESIDENT) continue;
        os_lock(&lock);
        for (const Spill *spill = spills; spill < spills + MOST_SPILLS; spill++)
            if (spill->block) madvise(spill->block, spill->size, MADV_DONTNEED);
        os_unlock(&lock);
    }
}

static void start_sweeping(void) {
    static OsThread sweeper;
    os_thread_start(&sweeper, sweep, NULL);
}

/* The file's space is reserved first, since a page that finds the disk full is a crash. */
static void *resize(Spill *spill, size_t size) {
    const char *variable = NULL;
    if (!spill->block)
        spill->fd = open(os_sqlite_folder(&variable), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    void *block = MAP_FAILED;
    if (spill->fd >= 0 && fallocate(spill->fd, 0, 0, (off_t)size) == 0)
        block = spill->block ? mremap(spill->block, spill->size, size, MREMAP_MAYMOVE)
                             : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, spill->fd, 0);
    if (block != MAP_FAILED) *spill = (Spill){block, size, spill->fd};
    if (!spill->block && spill->fd >= 0) close(spill->fd);
    return block == MAP_FAILED ? NULL : block;
}

void *os_spill_resize(void *block, size_t size) {
    static OsOnce once = OS_ONCE_START;
    os_once(&once, start_sweeping);
    os_lock(&lock);
    Spill *spill = spill_of(block);
    block = spill ? resize(spill, size) : NULL;
    os_unlock(&lock);
    return block;
}

void os_spill_free(void *block) {
    os_lock(&lock);
    Spill *spill = spill_of(block);
    munmap(block, spill->size);
    close(spill->fd);
    spill->block = NULL;
    os_unlock(&lock);
}
