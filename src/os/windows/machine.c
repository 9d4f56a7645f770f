/* os/machine.h on Windows. */
#include "os/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/thread.h"
#include "os/traits.h"
#include "os/windows/wide.h"

#include <ntsecapi.h>

enum { LONGEST_VARIABLE = 32768 };

#define NVIDIA "/NVIDIA Corporation/"

const char *const os_browser[2] = {"rundll32", "url.dll,FileProtocolHandler"};
const OsPlace os_cache_place = {"LOCALAPPDATA", ""};
const OsPlace os_nsys_places[] = {
    {"ProgramFiles", NVIDIA "Nsight Systems*/target-windows-x64/nsys.exe"},
    {"ProgramFiles", NVIDIA "Nsight Compute*/host/target-windows-x64/nsys.exe"},
    {0}};
const OsPlace os_nvdisasm_places[] = {
    {"CUDA_PATH", "/bin/nvdisasm.exe"},
    {"ProgramFiles", "/NVIDIA GPU Computing Toolkit/CUDA/v*/bin/nvdisasm.exe"},
    {0}};
const OsPlace os_ncu_places[] = {{"ProgramFiles", NVIDIA "Nsight Compute*/ncu.bat"}, {0}};

const char *const os_cairo_names[] = {"cairo.dll", "cairo-2.dll", "libcairo-2.dll", NULL};
const char os_cairo_advice[] = "from conda or MSYS2, with its folder on PATH";

typedef struct Kept {
    struct Kept *next;
    char *text;
} Kept;

/* UTF-8 that lasts as long as the process, as getenv's does. Each distinct text is kept once. */
static const char *keep(const wchar_t *wide) {
    static OsLock lock = OS_LOCK_START;
    static Kept *all;
    char *text = utf8_of(wide);
    if (!text) return NULL;
    os_lock(&lock);
    Kept *kept = all;
    while (kept && strcmp(kept->text, text) != 0) kept = kept->next;
    if (!kept && (kept = malloc(sizeof *kept))) {
        *kept = (Kept){all, text};
        all = kept;
    } else {
        free(text);
    }
    os_unlock(&lock);
    return kept ? kept->text : NULL;
}

const char *os_variable(const char *name) {
    wchar_t value[LONGEST_VARIABLE];
    wchar_t *wide = wide_of(name);
    bool found = wide && GetEnvironmentVariableW(wide, value, LONGEST_VARIABLE);
    free(wide);
    return found ? keep(value) : NULL;
}

void os_host_name(char *name, size_t room) {
    wchar_t wide[MAX_PATH];
    if (!GetComputerNameExW(ComputerNameDnsHostname, wide, &(DWORD){MAX_PATH}) ||
        !utf8_into(wide, name, room))
        *name = '\0';
}

bool os_random(void *bytes, size_t count) { return RtlGenRandom(bytes, (ULONG)count); }

void os_prefer_large_pages(void *block) { (void)block; }

void os_return_free_memory(void) {}

void *os_spill_resize(void *block, size_t size) {
    (void)block, (void)size;
    return NULL;
}

void os_spill_free(void *block) { (void)block; }

double os_seconds(void) { return (double)GetTickCount64() / 1e3; }

void os_sleep_ms(unsigned milliseconds) { Sleep(milliseconds); }

bool os_utc(int64_t unix_seconds, struct tm *parts) {
    return _gmtime64_s(parts, &(__time64_t){unix_seconds}) == 0;
}

const char *os_temporary_folder(void) {
    wchar_t wide[MAX_PATH + 1];
    DWORD length = GetTempPathW(MAX_PATH + 1, wide);
    if (!length || length > MAX_PATH) return ".";
    if (length > sizeof "C:") wide[length - 1] = L'\0'; /* a backslash */
    const char *folder = keep(wide);
    return folder ? folder : ".";
}

const char *os_sqlite_folder(const char **variable) {
    *variable = OS_TEMPORARY_VARIABLE;
    return os_temporary_folder();
}

bool os_loads_libraries(void) { return true; }

/* Only PATH is searched. Windows would also load from the working directory, which may have come
 * from a stranger with the report. */
void *os_library_open(const char *name) {
    wchar_t folders[LONGEST_VARIABLE];
    WidePath found;
    wchar_t *wide = wide_of(name);
    bool exists = wide && GetEnvironmentVariableW(L"PATH", folders, LONGEST_VARIABLE) &&
                  SearchPathW(folders, wide, NULL, WIDE_PATH_UNITS, found.units, NULL);
    free(wide);
    return exists ? LoadLibraryExW(found.units, NULL, LOAD_WITH_ALTERED_SEARCH_PATH) : NULL;
}

void *os_library_function(void *library, const char *name) {
    FARPROC found = GetProcAddress(library, name);
    void *function = NULL;
    memcpy(&function, &found, sizeof function);
    return function;
}

const char *os_library_error(void) { return "no working cairo DLL is on PATH"; }
