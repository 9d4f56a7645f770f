/* The model's NVTX ranges as nsys's reports nest them: each within its own thread, whatever its
 * domain or style, and under the shortest range that holds it. */
#ifndef NSIFT_ANALYSIS_TRACE_NSYS_REPORTS_RANGE_TREE_H
#define NSIFT_ANALYSIS_TRACE_NSYS_REPORTS_RANGE_TREE_H

#include "model/view.h"

#define KINDS_OF_RANGE_TREE (KIND_BIT(KIND_NVTX) | KIND_BIT(KIND_NVTX_NAMING))

typedef struct RangeNode {
    int64_t start, end; /* as in its Range */
    const Range *range;
    int64_t shown_end;   /* for a range that never ended, the time of the last NVTX record */
    int64_t id;          /* its place among all NVTX records by time, from 1, as in an export */
    bool changes_thread; /* it ended on another thread */
    /* For the reports that project it: from the first GPU work that it launched to the last. */
    Interval projected;
    uint64_t work_count;
    /* Set by range_tree_link: */
    struct RangeNode *parent;
    int64_t level, children, child_time;
} RangeNode;

typedef struct {
    RangeNode *nodes; /* by thread and start; an outer range comes before those that it holds */
    size_t count;
    IntervalIndex index;
} RangeTree;

/* Lists the ranges that the view's filters keep, not yet linked. False on failure. */
bool range_tree_list(TraceView *view, RangeTree *tree);

/* Drops the nodes that fail the test, which may change them. Only before they are linked. */
typedef bool (*NodeTest)(RangeNode *node, const void *state);
void range_tree_keep(RangeTree *tree, NodeTest keeps, const void *state);

void range_tree_link(RangeTree *tree, Arena *arena);

/* Walks the ranges of a linked tree that hold `time` on the thread, latest start first. `inner` is
 * NULL, or the one found last. NULL at the end. */
RangeNode *range_tree_holder(const RangeTree *tree, int64_t thread, Interval time,
                             const RangeNode *inner);

typedef struct {
    const RangeNode *node;
} ListedNode;

/* A ListedNode for each node, by projected start if they have one, and then by ID. */
Str range_tree_in_order(const RangeTree *tree, Arena *arena);

/* Notes how many of the ranges never ended. */
void range_tree_note_open(const TraceView *view, const RangeTree *tree);

#define NESTING_COLUMNS                                                                            \
    {"Lvl", NSYS_NUMBER}, {"NumChild", NSYS_NUMBER}, {"RangeId", NSYS_ID}, {"ParentId", NSYS_ID},  \
    {                                                                                              \
        "RangeStack"                                                                               \
    }

/* Fills the cells of NESTING_COLUMNS, and returns the cell after them. */
Cell *node_put_nesting(Cell *row, const RangeNode *node, Arena *text);

static inline int64_t node_duration(const RangeNode *node) {
    return time_between(node->start, node->shown_end);
}

/* "domain:name". The default domain leaves ":name". */
Cell range_title(const Ranges *ranges, const Range *range, Arena *arena);

/* Sorts as a title does, with no copy of it. That of NULL comes first. */
typedef struct {
    Str label;
    bool lacks_colon;
} TitleKey;
TitleKey range_title_key(const Ranges *ranges, const Range *range);
int title_order(TitleKey a, TitleKey b);

static inline const char *range_style_name(const Range *range) {
    return range->pushed ? "PushPop" : "StartEnd";
}

#endif
