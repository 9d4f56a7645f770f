/* The environment, the clock, shared libraries, and where things are kept. */
#ifndef NSIFT_OS_MACHINE_H
#define NSIFT_OS_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* As getenv, in UTF-8. */
const char *os_variable(const char *name);
void os_host_name(char *name, size_t room);

/* Bytes that nobody can guess, at most 256. */
bool os_random(void *bytes, size_t count);

/* The program that opens an address in the user's browser, and the word that it takes before the
 * address, or NULL. */
extern const char *const os_browser[2];

/* Asks for large pages under a block from malloc, which spares most of its page faults. */
void os_prefer_large_pages(void *block);
/* Gives the system back the freed memory that malloc still holds between its blocks. */
void os_return_free_memory(void);

/* As realloc and free, for memory that lies in a temporary file. Only Linux has it. NULL if it
 * cannot be had, which leaves the block as it was. A forked process must not write to it. */
void *os_spill_resize(void *block, size_t size);
void os_spill_free(void *block);

/* From some fixed moment. */
double os_seconds(void);
/* A handler of os_on_ending may call it. */
void os_sleep_ms(unsigned milliseconds);
bool os_utc(int64_t unix_seconds, struct tm *parts);

const char *os_temporary_folder(void);
/* Where SQLite puts its temporary files, and the variable that changes it. */
const char *os_sqlite_folder(const char **variable);

/* A folder or a pattern: the value of `variable`, if one is named, and then `rest`. */
typedef struct {
    const char *variable, *rest;
} OsPlace;

/* Where programs keep their caches, unless XDG_CACHE_HOME says. */
extern const OsPlace os_cache_place;
/* Where NVIDIA's installers put these programs. Each list ends with a zeroed place. */
extern const OsPlace os_nsys_places[], os_nvdisasm_places[], os_ncu_places[];

/* cairo's names, ended by NULL, and how to get it. */
extern const char *const os_cairo_names[];
extern const char os_cairo_advice[];

/* False in a static program. What that loads brings a second C library, and crashes. */
bool os_loads_libraries(void);
void *os_library_open(const char *name);
void *os_library_function(void *library, const char *name);
/* Why the last of those two failed. */
const char *os_library_error(void);

#endif
