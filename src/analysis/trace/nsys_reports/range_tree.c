#include "analysis/trace/nsys_reports/range_tree.h"

#include <stdio.h>

#include "base/sort.h"

/* Tells a range from the others of a trace. */
typedef struct {
    int64_t start, end, thread;
} RangeKey;

typedef struct {
    RangeKey key;
    size_t changes_thread;
} NvtxRecord;

/* What the model does not keep of a trace's NVTX records. */
typedef struct {
    Arena *arena;
    VEC(int64_t) starts;
    Intern changing; /* the keys of the ranges that end on another thread */
    int64_t last;
} NvtxRecords;

static void pick_record(const void *state, const Event *event, Buf *out, void *memo) {
    (void)state, (void)memo;
    int64_t start = event_int(event, EVENT_START);
    int64_t thread = event_int(event, EVENT_THREAD);
    NvtxRecord record = {
        {start, event_has(event, EVENT_END) ? event_int(event, EVENT_END) : start, thread},
        event->kind == KIND_NVTX && event_has(event, NVTX_END_THREAD) &&
            event_int(event, NVTX_END_THREAD) != thread};
    buf_bytes(out, &record, sizeof record);
}

static void take_records(void *state, Str bytes) {
    NvtxRecords *records = state;
    EACH_PICKED(NvtxRecord, record, bytes) {
        vec_push(records->arena, &records->starts, record->key.start);
        records->last = MAX(records->last, MAX(record->key.start, record->key.end));
        if (record->changes_thread)
            intern_add(&records->changing, records->arena, KEY_OF(record->key));
    }
}

static int by_time(const void *a, const void *b) {
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static int by_thread(const void *left, const void *right, void *state) {
    (void)state;
    const Range *a = ((const RangeNode *)left)->range;
    const Range *b = ((const RangeNode *)right)->range;
    if (a->thread != b->thread) return ORDER(a->thread, b->thread);
    if (a->start != b->start) return ORDER(a->start, b->start);
    return a->end != b->end ? ORDER(b->end, a->end) : ORDER(a->number, b->number);
}

/* NvtxRecords with one start share a run of IDs, which the nodes take in their order. */
static void number_nodes(RangeTree *tree, NvtxRecords *records) {
    vec_sort(&records->starts, by_time);
    uint32_t *taken = arena_new(records->arena, uint32_t, records->starts.count + 1);
    for (RangeNode *node = tree->nodes + tree->count; node-- > tree->nodes;) {
        size_t last = count_up_to(&node->start, records->starts.items, records->starts.count,
                                  sizeof(int64_t), by_time);
        node->id = (int64_t)last - taken[last]++;
    }
}

static bool is_selected(RangeNode *node, const void *state) {
    const TraceView *view = state;
    uint64_t pid = view->selection->pid;
    return (!pid || pid == (uint64_t)thread_pid(node->range->thread)) &&
           view_overlaps(view, (Interval){node->start, node->end});
}

bool range_tree_list(TraceView *view, RangeTree *tree) {
    NvtxRecords records = {&view->model->job->arena, .last = INT64_MIN};
    if (!view_need_ranges(view) ||
        !trace_scan(view->trace, trace_want(view->trace, KINDS_OF_RANGE_TREE),
                    (EventVisitor){pick_record, take_records, &records}))
        return false;
    const RangeSet *all = &view->ranges->all;
    *tree = (RangeTree){arena_new(records.arena, RangeNode, all->count + 1)};
    for (const Range *range = all->list; range < ARRAY_END(all->list, all->count); range++) {
        RangeKey key = {range->start, range->end, range->thread};
        tree->nodes[tree->count++] = (RangeNode){
            range->start, range->end, range, range->end == INT64_MAX ? records.last : range->end,
            .changes_thread =
                !range->pushed && intern_find(&records.changing, KEY_OF(key)) != NOT_FOUND};
    }
    sort_records(tree->nodes, tree->count, sizeof(RangeNode), by_thread, NULL);
    number_nodes(tree, &records);
    range_tree_keep(tree, is_selected, view);
    return true;
}

void range_tree_keep(RangeTree *tree, NodeTest keeps, const void *state) {
    size_t kept = 0;
    for (RangeNode *node = tree->nodes; node < tree->nodes + tree->count; node++)
        if (keeps(node, state)) tree->nodes[kept++] = *node;
    tree->count = kept;
}

/* How many nodes belong to that thread or to earlier ones. */
static size_t nodes_up_to(const RangeTree *tree, int64_t thread, bool inclusive) {
    size_t low = 0;
    SEARCH(low, tree->count, ORDER(tree->nodes[middle].range->thread, thread) < (int)inclusive);
    return low;
}

RangeNode *range_tree_holder(const RangeTree *tree, int64_t thread, Interval time,
                             const RangeNode *inner) {
    size_t first = nodes_up_to(tree, thread, false);
    size_t end =
        inner ? (size_t)(inner - tree->nodes)
              : index_first_after(&tree->index, first, nodes_up_to(tree, thread, true), time.start);
    size_t found = index_last_open(&tree->index, first, end, time.end);
    return found == NOT_FOUND ? NULL : &tree->nodes[found];
}

static RangeNode *shortest_holder(const RangeTree *tree, const RangeNode *node) {
    int64_t thread = node->range->thread;
    Interval time = {node->start, node->end};
    RangeNode *best = range_tree_holder(tree, thread, time, node);
    for (RangeNode *other = best; other; other = range_tree_holder(tree, thread, time, other)) {
        /* Those that start earlier still cannot be shorter. */
        if (time_between(other->start, node->shown_end) >= node_duration(best)) break;
        if (node_duration(other) < node_duration(best)) best = other;
    }
    return best;
}

void range_tree_link(RangeTree *tree, Arena *arena) {
    tree->index = index_build(arena, tree->nodes, tree->count, sizeof(RangeNode));
    for (RangeNode *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        RangeNode *parent = node->parent = shortest_holder(tree, node);
        if (!parent) continue;
        node->level = parent->level + 1;
        parent->children++;
        parent->child_time = time_add(parent->child_time, node_duration(node));
    }
}

static int by_listing(const void *left, const void *right, void *state) {
    (void)state;
    const RangeNode *a = ((const ListedNode *)left)->node;
    const RangeNode *b = ((const ListedNode *)right)->node;
    int order = ORDER(a->projected.start, b->projected.start);
    return order ? order : ORDER(a->id, b->id);
}

Str range_tree_in_order(const RangeTree *tree, Arena *arena) {
    ListedNode *list = arena_new(arena, ListedNode, tree->count);
    for (size_t i = 0; i < tree->count; i++) list[i].node = &tree->nodes[i];
    sort_records(list, tree->count, sizeof *list, by_listing, NULL);
    return (Str){(const char *)list, tree->count * sizeof *list};
}

void range_tree_note_open(const TraceView *view, const RangeTree *tree) {
    size_t open = 0;
    for (size_t i = 0; i < tree->count; i++) open += tree->nodes[i].end == INT64_MAX;
    if (open)
        job_note(view->model->job,
                 "%s: ranges that never ended count until the last NVTX event, as in nsys stats; "
                 "there are %zu",
                 view->trace->name, open);
}

/* ":2:5:6", from the outermost range to this one. It is written from its end. */
static Cell stack_of(const RangeNode *node, Arena *arena) {
    char id[sizeof ":-9223372036854775808"] = ":";
    size_t room = mem_product((size_t)node->level + 1, sizeof id);
    char *end = (char *)arena_bytes(arena, room) + room;
    char *start = end;
    for (; node; node = node->parent) {
        size_t length = (size_t)snprintf(id, sizeof id, ":%lld", (long long)node->id);
        start = memcpy(start - length, id, length);
    }
    return cell_text((Str){start, (size_t)(end - start)});
}

Cell *node_put_nesting(Cell *row, const RangeNode *node, Arena *text) {
    *row++ = cell_int(node->level);
    *row++ = cell_int(node->children);
    *row++ = cell_int(node->id);
    *row++ = node->parent ? cell_int(node->parent->id) : (Cell){0};
    *row++ = stack_of(node, text);
    return row;
}

Cell range_title(const Ranges *ranges, const Range *range, Arena *arena) {
    RangeName name = ranges_name(ranges, range->name);
    if (name.domain.length) return cell_text(name.label);
    char *text = arena_bytes(arena, name.name.length + 1);
    *text = ':';
    memcpy(text + 1, name.name.data, name.name.length);
    return cell_text((Str){text, name.name.length + 1});
}

TitleKey range_title_key(const Ranges *ranges, const Range *range) {
    if (!range) return (TitleKey){STR("")};
    RangeName name = ranges_name(ranges, range->name);
    return (TitleKey){name.label, !name.domain.length};
}

int title_order(TitleKey a, TitleKey b) {
    if (a.lacks_colon == b.lacks_colon)
        return a.label.data == b.label.data ? 0 : str_compare(a.label, b.label);
    return a.lacks_colon ? str_compare(STR(":"), b.label) : str_compare(a.label, STR(":"));
}
