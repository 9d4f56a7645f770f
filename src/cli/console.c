#include "cli/console.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/path.h"
#include "base/shortcuts.h"
#include "base/unfinished.h"
#include "base/utf8.h"
#include "os/process.h"
#include "os/terminal.h"

enum { USUAL_WIDTH = 79 };

static void end_for_lack_of_memory(void) {
    static const char message[] = "nsift: error: out of memory. Select less, or leave out --sort\n";
    unfinished_abandon_all();
    os_write(os_stream(OS_MESSAGES), message, sizeof message - 1);
    _Exit(STATUS_FAILED);
}

static double started;

void console_start(void) {
    started = os_seconds();
    mem_on_exhaustion(end_for_lack_of_memory);
    output_before_terminal(console_end_progress);
    unfinished_track();
    os_on_ending(unfinished_abandon_all);
    os_tune_process();
    enum { HEAP_ROOM = 640 << 20, LEAST_SPILLED = 16 << 20 };
    bool keeps = shortcut_is_on("keeping");
    mem_spill_beyond(keeps ? HEAP_ROOM : 0, keeps ? LEAST_SPILLED : LEAST_SPILLED >> 8);
}

static bool progress_shown;

void console_clear_progress(void) {
    static const char erase[] = "\r\x1b[K";
    if (progress_shown) os_write(os_stream(OS_MESSAGES), erase, sizeof erase - 1);
    progress_shown = false;
}

void console_show_status(const char *text) {
    if (!os_terminal_takes_escapes(os_stream(OS_MESSAGES))) return;
    size_t width = os_terminal_width(os_stream(OS_MESSAGES));
    Buf line = {0};
    buf_text(&line, "\r");
    utf8_fit(&line, str_of(text), width > 1 ? width - 1 : USUAL_WIDTH);
    buf_text(&line, "\x1b[K");
    os_write(os_stream(OS_MESSAGES), line.data, line.length);
    buf_free(&line);
    progress_shown = true;
}

/* One thread may write rows while another tells of its progress. */
static OsLock progress_lock = OS_LOCK_START;
static bool progress_ended;

static void show_progress(Job *job, const char *step, double fraction) {
    static double next_showing;
    if (step && os_seconds() < fmax(started + 1, next_showing)) return;
    next_showing = os_seconds() + 0.1;
    if (!job->keeps_notes) console_print_notes(job);
    char text[256];
    snprintf(text, sizeof text, "nsift: %s: %.0f%%", step ? step : "", 100 * fraction);
    if (step)
        console_show_status(text);
    else
        console_clear_progress();
}

void console_progress(Job *job, const char *step, double fraction) {
    guard_lock(&progress_lock);
    if (!progress_ended) show_progress(job, step, fraction);
    guard_unlock(&progress_lock);
}

void console_end_progress(void) {
    guard_lock(&progress_lock);
    if (!progress_ended) console_clear_progress();
    progress_ended = true;
    guard_unlock(&progress_lock);
}

void console_say(const char *label, const char *message) {
    console_clear_progress();
    Buf line = {0};
    buf_printf(&line, "nsift: %s%s", label, *label ? ": " : "");
    utf8_visible(&line, str_of(message));
    buf_char(&line, '\n');
    os_write(os_stream(OS_MESSAGES), line.data, line.length);
    buf_free(&line);
}

void console_print_notes(Job *job) {
    for (const char *note; (note = job_take_note(job));) console_say("note", note);
}

void console_print(Job *job, Str text) {
    Output *output = output_open(job, NULL);
    if (output && output_write(job, output, text)) output_commit(job, output);
}
