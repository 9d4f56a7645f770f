/* One of nsys's reports as a table of the catalog. */
#include "analysis/trace/nsys_reports/choice.h"
#include "analysis/trace/nsys_reports/filters.h"

void nsys_needs(const NsysChoice *choice, const Arguments *arguments, Needs *needs) {
    const NsysReport *report = choice->report;
    needs_kinds(needs, report->kinds | report->also_kinds | report->reads);
    needs->linked |= kinds_hold(report->reads, KIND_CUDA_API);
    needs->call_tables |= report->call_tables != NULL;
    if (arguments_has(arguments, "filter-nvtx") || str_contains(choice->arguments, "nvtx"))
        needs_kinds(needs, KIND_BIT(KIND_NVTX) | KIND_BIT(KIND_CUDA_API));
}

/* The program puts its choice in the definition. The library has only the options, which must name
 * one report. NULL on wrong usage. */
static const NsysChoice *choice_of(const Question *question) {
    NsysChoices choices;
    if (question->table->declaration) return question->table->declaration;
    if (!nsys_choose(question->job, question->arguments, &choices)) return NULL;
    if (choices.count == 1) return choices.items;
    job_misuse(question->job, "a call gives one table, so name one report at a time");
    return NULL;
}

static void add_needs(const Question *question, Needs *needs) {
    const NsysChoice *choice = choice_of(question);
    if (choice) nsys_needs(choice, question->arguments, needs);
}

static Answer build(const Question *question) {
    const NsysChoice *choice = choice_of(question);
    if (!choice) return (Answer){0};
    const NsysReport *report = choice->report;
    TraceModel *model = question->report->model;
    const char *absent = report->kinds ? model_lacks(model, report->kinds) : NULL;
    if (!absent && report->also_kinds) absent = model_lacks(model, report->also_kinds);
    if (absent) return answer_absent(absent);

    /* Rows may be made after this returns, so what the builder sees must last. */
    Question *filtered = arena_new(&question->job->arena, Question, 1);
    *filtered = *question;
    filtered->arguments = nsys_filter(question);
    if (!filtered->arguments) return (Answer){0};
    NsysRun *run = arena_new(&question->job->arena, NsysRun, 1);
    *run = (NsysRun){question->job, report, choice->arguments, filtered,
                     view_open(model, question_selection(filtered))};
    if (!run->view) return (Answer){0};
    Answer answer = report->build ? report->build(run) : nsys_rows_of(run, report->table);
    if (answer.table) answer.table = nsys_units_apply(&choice->units, report, answer.table);
    return answer;
}

const TableDefinition nsys_report_table = {.help = "a report of nsys stats",
                                           .command = "stats",
                                           .flag = "report",
                                           .options = GROUPS(&nsys_options),
                                           .reports = FOR_TRACES,
                                           .needs = add_needs,
                                           .build = build,
                                           .is_asked = nsys_options_given};

TableDefinition nsys_definition(const NsysChoice *choice) {
    TableDefinition definition = nsys_report_table;
    definition.declaration = choice;
    return definition;
}
