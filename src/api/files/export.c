/* `nsift export`: every table, as files in a folder or as one database. Nothing takes its name
 * until all of it is written. */
#include "api/files/commands.h"

#include "analysis/tables.h"
#include "api/files/own_mark.h"
#include "api/files/sink.h"
#include "api/files/stale_tables.h"
#include "api/named_tables.h"
#include "base/human.h"
#include "base/pack.h"
#include "base/unfinished.h"
#include "os/machine.h"
#include "sql/export.h"

#include <errno.h>

typedef struct {
    Output *output;
} Finished;

typedef struct {
    Request *request;
    const OutputOptions *options;
    const Format *format; /* NULL for a database */
    sqlite3 *database;
    VEC(Finished) outputs;
    VEC(Str) names;       /* of the files written in the folder */
    Buf written, emptied; /* lists of tables, for notes */
} Export;

typedef struct {
    const char *name;
    Table *table;
    Output *output; /* once its file is written */
    uint64_t rows;
} Planned;

static bool names_database(const char *path) {
    return str_ends(str_of(path), ".sqlite") || str_ends(str_of(path), ".sqlite3") ||
           str_ends(str_of(path), ".db");
}

static bool open_database(Export *export) {
    Job *job = export->request->job;
    Output *output = sink_open_file(export->request, export->options->output);
    if (!output) return false;
    if (!output->temporary)
        return job_misuse(job, "-o %s: a database must be a plain file", output->name);
    vec_push(&job->arena, &export->outputs, (Finished){output});
    /* The file is ours alone, so it needs no locks, which many cluster file systems lack. */
    return (sqlite3_open_v2(output->temporary, &export->database, SQLITE_OPEN_READWRITE,
                            OS_SQLITE_WITHOUT_LOCKS) == SQLITE_OK &&
            sqlite3_exec(export->database,
                         "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN", NULL, NULL,
                         NULL) == SQLITE_OK &&
            sql_mark_own(export->database)) ||
           sql_failed(job, export->database, output->name);
}

static bool check_new_folder(Job *job, const char *path) {
    if (pack_is_asked(path))
        return job_misuse(job,
                          "-o %s: export compresses neither a folder nor a database. Its Parquet "
                          "files are compressed already",
                          path);
    return sink_check_compression(job, path);
}

static bool open_folder(Export *export) {
    const Request *request = export->request;
    const OutputOptions *options = export->options;
    export->format = &format_parquet;
    if (options->format && !sink_choose_format(request, &export->format)) return false;
    if (!path_exists(options->output) && !check_new_folder(request->job, options->output))
        return false;
    bool made = unfinished_new_folder(&request->job->arena, options->output);
    if (made || (errno == EEXIST && path_is(options->output, OS_FOLDER))) return true;
    return job_fail(request->job, "%s: cannot make the folder: %s. Name another with -o",
                    options->output, strerror(errno));
}

static bool write_file(const Export *export, Planned *planned) {
    Job *job = export->request->job;
    Str extensions = str_of(export->format->extensions);
    const char *path =
        arena_printf(&job->arena, "%s/%s.%.*s", export->options->output, planned->name,
                     STR_ARG(str_head(extensions, str_find(extensions, " "))));
    Writer writer = {job, export->format, sink_open_file(export->request, path),
                     export->options->verbatim};
    planned->output = writer.output;
    if (!writer.output || !writer_begin(&writer, planned->table) ||
        !writer_rows(&writer, planned->table))
        return false;
    planned->rows = writer.rows;
    return writer_end(&writer);
}

static void list_table(Export *export, const Planned *planned) {
    Arena *arena = &export->request->job->arena;
    Buf *list = planned->rows ? &export->written : &export->emptied;
    buf_separate(list, ", ");
    buf_text(list, planned->name);
    if (!planned->rows) return;
    buf_text(list, " (");
    human_count(list, planned->rows);
    buf_char(list, ')');
    if (!planned->output) return;
    vec_push(arena, &export->outputs, (Finished){planned->output});
    vec_push(arena, &export->names, str_of(path_name(planned->output->name)));
}

static bool write_entry(Export *export, const NamedTables *tables, size_t index) {
    Job *job = export->request->job;
    const TableEntry *entry = &tables->entries.items[index];
    Answer answer = entry->repeats ? (Answer){0} : named_table_answer(tables, index);
    /* If even the main table of a trace is absent, the selection is the cause. */
    if (answer.absent && entry->table->by_kind && !entry->kind) job_note(job, "%s", answer.absent);
    if (!answer.table) return !job_failed(job);
    Planned planned = {entry->name, answer.table};
    if (export->format)
        write_file(export, &planned);
    else
        sql_store(export->database, planned.name, planned.table,
                  tables->question->reports.several ? 3 : 2, &planned.rows);
    if (job_failed(job)) return false;
    list_table(export, &planned);
    if (planned.table->release) planned.table->release(planned.table);
    os_return_free_memory();
    return true;
}

/* The tables that take most memory come before the others have added to the model. */
static int turn_of(const TableEntry *entry) {
    return entry->table == &stats_critical_path_table ? 0 : entry->table->by_kind ? 1 : 2;
}

static int by_turn(const void *a, const void *b) { return ORDER(turn_of(a), turn_of(b)); }

static bool write_tables(Export *export, const Question *question) {
    Job *job = question->job;
    NamedTables tables;
    if (!named_tables_list(question, &tables) || !named_tables_add_kinds(&tables)) return false;
    tables.exported = true;
    vec_sort(&tables.entries, by_turn);
    for (size_t i = 0; i < tables.entries.count; i++)
        if (!write_entry(export, &tables, i)) return false;
    const char *selection = selection_words(&job->arena, question->arguments);
    if (*selection && export->emptied.length)
        job_note(job, "with %s, these tables have no rows and are not written: %s", selection,
                 buf_cstr(&export->emptied));
    return !export->database ||
           sqlite3_exec(export->database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK ||
           sql_failed(job, export->database, export->options->output);
}

void run_export(Request *request) {
    const OutputOptions *options = arguments_of(request->arguments, &output_options);
    Job *job = request->job;
    if (!options->output || strcmp(options->output, "-") == 0 ||
        (names_database(options->output) && options->format)) {
        job_misuse(job, "name a folder with -o DIR, or with no -f a database with -o FILE.sqlite");
        return;
    }
    Export export = {request, options, .written = buf_in(&job->arena),
                     .emptied = buf_in(&job->arena)};
    Question question;
    bool opened = request_question(request, &question) &&
                  (names_database(options->output) ? open_database(&export) : open_folder(&export));

    bool done = opened && write_tables(&export, &question);
    sqlite3_close(export.database);
    /* A signal must not leave some tables old and some new. */
    unfinished_hold();
    for (size_t i = 0; done && i < export.outputs.count; i++)
        done = output_commit(job, export.outputs.items[i].output);
    unfinished_release();
    if (!done) return;
    job_note(job, "%s: wrote these tables, with their rows: %s", options->output,
             buf_cstr(&export.written));
    if (!export.format) return;
    for (size_t i = 0; i < export.outputs.count; i++)
        own_mark_put(job, export.outputs.items[i].output, "export");
    stale_tables_clear(job, options->output, export.names.items, export.names.count);
}
