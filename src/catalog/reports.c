#include "catalog/reports.h"

#include "base/shortcuts.h"
#include "model/host.h"
#include "model/losses.h"
#include "model/operators.h"
#include "model/steps.h"

Reports reports_of_kind(Job *job, const Reports *reports, ReportKind kind) {
    Reports picked = {arena_new(&job->arena, Report *, reports->count), 0, reports->several};
    for (size_t i = 0; i < reports->count; i++)
        if (kinds_agree(kind, report_kind(reports->items[i])) &&
            !job_failed(reports->items[i]->job))
            picked.items[picked.count++] = reports->items[i];
    return picked;
}

bool reports_settle(Job *job, Reports *reports) {
    Reports sound = reports_of_kind(job, reports, FOR_ANY);
    for (size_t i = 0; i < reports->count; i++) {
        Job *own = reports->items[i]->job;
        if (own == job) continue;
        job_adopt(job, own);
        if (!own->error) continue;
        if (own->status == STATUS_USAGE || (!sound.count && i == 0))
            job_report(job, own->status, "%s", own->error);
        else
            job_incomplete(job, "%s. Its rows are left out", own->error);
    }
    *reports = sound;
    return !job_failed(job);
}

typedef struct {
    const Reports *reports;
    Admission admission;
} Opening;

static bool open_one(void *shared, size_t worker, size_t index) {
    (void)worker;
    const Opening *opening = shared;
    Report *report = opening->reports->items[index];
    if (report_open(report) && !kinds_agree(opening->admission.kind, report_kind(report)))
        job_fail(report->job, "%s: %s", report->name, opening->admission.refusal);
    return true;
}

static void refuse_profiles_beside_traces(const Reports *reports, const char *refusal) {
    bool has_trace = false;
    for (size_t i = 0; i < reports->count; i++) {
        const Report *report = reports->items[i];
        has_trace |= !job_failed(report->job) && report_kind(report) == FOR_TRACES;
    }
    for (size_t i = 0; has_trace && i < reports->count; i++) {
        const Report *report = reports->items[i];
        if (!job_failed(report->job) && report_kind(report) == FOR_PROFILES)
            job_report(report->job, STATUS_FAILED, "%s: %s", report->name, refusal);
    }
}

static void rename_reports(Job *job, const Reports *reports, Naming naming) {
    Intern taken = {0};
    for (size_t i = 0; naming != NAMED_BY_PATH && i < reports->count; i++) {
        Report *report = reports->items[i];
        report->source = report->path;
        const char *name = naming == NAMED_BY_FILE ? path_name(report->source)
                                                   : arena_printf(&job->arena, "report%zu", i + 1);
        if (intern_add(&taken, &job->arena, str_of(name)) < i) {
            name = arena_printf(&job->arena, "%s#%zu", name, i + 1);
            intern_add(&taken, &job->arena, str_of(name));
        }
        report->path = report->name = name;
    }
}

static void borrow_reports(Job *job, const LoadedReports *loaded, Naming naming, Reports *reports) {
    reports->several = loaded->reports.several;
    for (size_t i = 0; i < reports->count; i++) {
        reports->items[i]->loaded = loaded->reports.items[i];
        reports->items[i]->reading = loaded->reports.items[i]->reading;
    }
    /* These notes name the files by their paths, which a shared page must not hold. */
    for (const Str *note = loaded->notes.items; note != vec_end(&loaded->notes); note++) {
        if (naming == NAMED_BY_PATH)
            job_note(job, "%s", note->data);
        else
            job_aside(job, "%s", note->data);
    }
    if (loaded->damage)
        job_incomplete(job, "%s",
                       naming == NAMED_BY_PATH
                           ? loaded->damage
                           : "a report was damaged, or could not be read whole");
}

StrList reports_in_folders(Arena *arena, const StrList *paths) {
    StrList all = {0};
    for (const Str *path = paths->items; path != vec_end(paths); path++) {
        size_t before = all.count;
        StrList names =
            path_is(path->data, OS_FOLDER) ? folder_names(arena, path->data, "") : (StrList){0};
        for (const Str *name = names.items; name != vec_end(&names); name++)
            if (str_ends(*name, ".json") || str_ends(*name, ".json.gz") ||
                str_ends(*name, ".json.zst"))
                vec_push(arena, &all,
                         str_of(arena_printf(arena, "%s%s%s", path->data,
                                             str_ends(*path, "/") ? "" : "/", name->data)));
        if (all.count == before) vec_push(arena, &all, *path);
    }
    return all;
}

bool reports_open(Job *job, const StrList *given, const ReadingOptions *reading,
                  Admission admission, Reports *reports) {
    StrList all = reports_in_folders(&job->arena, given);
    const StrList *paths = &all;
    size_t count = paths->count;
    if (!count) return job_misuse(job, "name a report, or - for standard input");
    bool one_job = count == 1 || admission.all_needed;
    *reports = (Reports){arena_new(&job->arena, Report *, count), count, count > 1};
    for (size_t i = 0; i < count; i++) {
        Report *report = reports->items[i] = arena_new(&job->arena, Report, 1);
        *report = (Report){paths->items[i].data, paths->items[i].data,
                           one_job ? job : job_child(job), .reading = reading,
                           .store_room = shortcut_is_on("keeping") ? STORE_ROOM / count : 0};
        if (!one_job) report->job->threads = MAX(job->threads / count, 1);
    }
    if (admission.loaded) borrow_reports(job, admission.loaded, admission.naming, reports);
    rename_reports(job, reports, admission.naming);
    Opening opening = {reports, admission};
    reports_each(job, reports, "opening reports", open_one, &opening);
    if (admission.prefers_traces) refuse_profiles_beside_traces(reports, admission.refusal);
    return reports_settle(job, reports);
}

void reports_each(Job *job, const Reports *reports, const char *activity, TaskStep step,
                  void *shared) {
    if (!reports->count || reports->items[0]->job == job) {
        for (size_t i = 0; i < reports->count && !job_failed(job); i++) step(shared, 0, i);
        return;
    }
    /* Notes are held back meanwhile, so that their order does not depend on the threads. */
    Job **parents = arena_new(&job->arena, Job *, reports->count);
    for (size_t i = 0; i < reports->count; i++) {
        parents[i] = reports->items[i]->job->parent;
        reports->items[i]->job->parent = NULL;
    }
    parallel_run(job, activity, reports->count, step, NULL, shared);
    for (size_t i = 0; i < reports->count; i++)
        if (parents[i]) job_adopt(parents[i], reports->items[i]->job);
}

typedef struct {
    const Reports *reports;
    const Needs *needs;
    bool as_it_is;
} Reading;

static bool read_one(void *shared, size_t worker, size_t index) {
    (void)worker;
    const Reading *reading = shared;
    Report *report = reading->reports->items[index];
    if (!report->profile) report_read_trace(report, reading->needs, reading->as_it_is);
    return true;
}

bool reports_read_traces(Job *job, Reports *reports, const Needs *needs, bool as_it_is) {
    reports_each(job, reports, "reading reports", read_one, &(Reading){reports, needs, as_it_is});
    return reports_settle(job, reports);
}

static bool share_one(void *shared, size_t worker, size_t index) {
    (void)worker;
    TraceModel *model = ((const Reports *)shared)->items[index]->model;
    if (!model || !store_share(model->trace) || !model_host_calls(model) || !model_ranges(model) ||
        !model_operators(model))
        return true;
    ranges_folded(model->ranges);
    /* Finding the loops also prepares the ranges for the default --nvtx-scope. */
    TraceView *view = view_open(model, &(Selection){.from = INT64_MIN, .to = INT64_MAX});
    if (!model_losses(model) || !view_loops(view, NULL, &(Loops){0})) return true;
    model_silence(model, false);
    model_silence(model, true);
    return true;
}

bool reports_load(Job *job, const StrList *paths, const ReadingOptions *reading,
                  LoadedReports *loaded) {
    Reports *reports = &loaded->reports;
    Needs needs = needs_everything();
    if (!reports_open(job, paths, reading, (Admission){FOR_ANY}, reports)) return false;
    /* Their events are read again by many questions, so more of them stay in memory. */
    for (size_t i = 0; i < reports->count; i++) reports->items[i]->store_room *= 2;
    if (!reports_read_traces(job, reports, &needs, true)) return false;
    for (const char *note; (note = job_note_at(job, loaded->notes.count));)
        vec_push(&job->arena, &loaded->notes, str_of(note));
    reports_each(job, reports, "loading reports", share_one, reports);
    if (!reports_settle(job, reports)) return false;
    loaded->damage = job->damage;
    for (size_t i = 0; i < reports->count; i++)
        vec_push(&job->arena, &loaded->paths, str_of(reports->items[i]->path));
    return true;
}
