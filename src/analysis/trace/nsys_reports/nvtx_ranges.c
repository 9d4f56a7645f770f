/* nsys's reports of NVTX ranges as the host ran them. */
#include "analysis/trace/nsys_reports/range_tree.h"
#include "analysis/trace/nsys_reports/report.h"
#include "analysis/trace/stats/stats.h"

static bool is_pushed(RangeNode *node, const void *state) {
    (void)state;
    return node->range->pushed;
}

/* nsys names a range "domain:name", and ":name" in the default domain. */
static bool describe_any(const TraceView *view, const Event *event, Item *item) {
    if (event->kind != KIND_NVTX || !stats_describe_range(view, event, item)) return false;
    if (!item->name.prefix.length)
        item->name = (ItemName){STR(":"), item->name.text, .label = item->name.label};
    return true;
}

static bool describe_pushed(const TraceView *view, const Event *event, Item *item) {
    return describe_any(view, event, item) && range_style(event) == NVTX_PUSH_POP;
}

static bool describe_started(const TraceView *view, const Event *event, Item *item) {
    return describe_any(view, event, item) && range_style(event) == NVTX_START_END;
}

#define SUM_OF_RANGES(describe)                                                                    \
    &(const TableDefinition) {                                                                     \
        .kinds = KINDS_OF_RANGE_TREE,                                                              \
        DECLARE_STATS(describe, .names_ranges = true, .label = {"style", TYPE_TEXT})               \
    }

const NsysReport nvtx_sum_report = {"nvtx_sum",
                                    "NVTX Range Summary",
                                    .kinds = KIND_BIT(KIND_NVTX),
                                    .reads = KINDS_OF_RANGE_TREE,
                                    .columns = NSYS_COLUMNS(NSYS_SUMMARY("Instances"),
                                                            {"Style", .source = "style"},
                                                            {"Range", .source = "name"}),
                                    .table = SUM_OF_RANGES(describe_any)};

const NsysReport nvtx_pushpop_sum_report = {
    "nvtx_pushpop_sum",
    "NVTX Push/Pop Range Summary",
    .kinds = KIND_BIT(KIND_NVTX),
    .reads = KINDS_OF_RANGE_TREE,
    .columns = NSYS_COLUMNS(NSYS_SUMMARY("Instances"), {"Range", .source = "name"}),
    .table = SUM_OF_RANGES(describe_pushed)};

const NsysReport nvtx_startend_sum_report = {
    "nvtx_startend_sum",
    "NVTX Start/End Range Summary",
    .kinds = KIND_BIT(KIND_NVTX),
    .reads = KINDS_OF_RANGE_TREE,
    .columns = NSYS_COLUMNS(NSYS_SUMMARY("Instances"), {"Range", .source = "name"}),
    .table = SUM_OF_RANGES(describe_started)};

/* The name behind two dashes for each level. */
static Cell indented(const RangeNode *node, Str title, Arena *arena) {
    size_t dashes = 2 * (size_t)node->level;
    char *text = arena_bytes(arena, dashes + title.length);
    memset(text, '-', dashes);
    memcpy(text + dashes, title.data, title.length);
    return cell_text((Str){text, dashes + title.length});
}

static void make_row(const void *ranges, const void *record, Cell *row, Arena *text) {
    const RangeNode *node = ((const ListedNode *)record)->node;
    Str title = cell_str(range_title(ranges, node->range, text));
    *row++ = cell_int(node->start);
    *row++ = cell_int(node->shown_end);
    *row++ = cell_int(node_duration(node));
    *row++ = cell_int(node->child_time);
    *row++ = cell_int(time_subtract(node_duration(node), node->child_time));
    *row++ = cell_text(title);
    *row++ = cell_int(thread_pid(node->range->thread));
    *row++ = cell_int(thread_tid(node->range->thread));
    *node_put_nesting(row, node, text) = indented(node, title, text);
}

static Answer list_pushed(NsysRun *run) {
    RangeTree tree;
    if (!range_tree_list(run->view, &tree)) return (Answer){0};
    range_tree_keep(&tree, is_pushed, NULL);
    range_tree_note_open(run->view, &tree);
    range_tree_link(&tree, &run->job->arena);
    return answer_with(nsys_listing(run, range_tree_in_order(&tree, &run->job->arena),
                                    sizeof(ListedNode), make_row, run->view->ranges));
}

const NsysReport nvtx_pushpop_trace_report = {
    "nvtx_pushpop_trace",
    "NVTX Push/Pop Range Trace",
    .kinds = KIND_BIT(KIND_NVTX),
    .reads = KINDS_OF_RANGE_TREE,
    .columns =
        NSYS_COLUMNS({"Start", NSYS_MOMENT}, {"End", NSYS_MOMENT}, {"Duration", NSYS_DURATION},
                     {"DurChild", NSYS_DURATION}, {"DurNonChild", NSYS_DURATION}, {"Name"},
                     {"PID", NSYS_ID}, {"TID", NSYS_ID}, NESTING_COLUMNS, {"NameTree"}),
    .build = list_pushed};
