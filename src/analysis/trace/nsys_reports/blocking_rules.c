/* The rules of `nsys analyze` that list what makes the host wait, longest first. */
#include "analysis/trace/nsys_reports/rules.h"
#include "store/names.h"

/* The first two columns of each rule. */
enum { DURATION, START };

/* CUDA stages a copy to the device of up to this many bytes, and does not wait for it. */
enum { STAGED_BYTES = 64000 };

static Answer longest_first(const NsysRun *run, NsysEventRows rows) {
    const SortKey order[] = {{DURATION, true}, {START}};
    const Table *listed = nsys_event_rows(run, rows);
    StoredTable *table = listed ? stored_copy(listed) : NULL;
    if (!table) return (Answer){0};
    stored_sort(table, order, COUNT_OF(order));
    return first_rows(run, table);
}

typedef struct {
    int64_t pid, tid; /* negative for any */
    int64_t thread;   /* of the nvtx= range, or NO_VALUE */
} Waits;

static bool make_wait_row(const void *state, const Event *event, Cell *row, Arena *text) {
    (void)text;
    const Waits *waits = state;
    Str name = cell_str(event->fields[EVENT_NAME]);
    int64_t thread = event_int(event, EVENT_THREAD);
    *row++ = event_duration(event);
    *row++ = event->fields[EVENT_START];
    *row++ = cell_int(thread_pid(thread));
    *row++ = cell_int(thread_tid(thread));
    *row = cell_text(name);
    return (str_starts(name, "cudaDeviceSynchronize") ||
            str_starts(name, "cudaStreamSynchronize")) &&
           (waits->thread == NO_VALUE || waits->thread == thread) &&
           (waits->pid < 0 || waits->pid == thread_pid(thread)) &&
           (waits->tid < 0 || waits->tid == thread_tid(thread));
}

static Answer list_waits(NsysRun *run) {
    Waits waits = {nsys_number(run, "process"), nsys_number(run, "thread")};
    if (!rule_narrow(run, &waits.thread)) return (Answer){0};
    return longest_first(run, (NsysEventRows){make_wait_row, &waits});
}

const NsysReport cuda_api_sync_rule = {
    "cuda_api_sync",
    "CUDA Synchronization APIs",
    RULE_ARGUMENTS " process=-1 thread=-1",
    .kinds = KIND_BIT(KIND_CUDA_API),
    .columns = NSYS_COLUMNS({"Duration", NSYS_DURATION}, {"Start", NSYS_MOMENT}, {"PID", NSYS_ID},
                            {"TID", NSYS_ID}, {"API Name"}),
    .build = list_waits,
    .is_rule = true};

/* A rule on copies or memsets. */
typedef struct {
    const char *calls; /* how the names of the runtime's calls for them begin */
    bool async;        /* whether those names hold "Async" */
    bool (*blocks)(const Event *event);
} TransferRule;

typedef struct {
    const TransferRule *rule;
    Arena *arena;
    /* The rule's calls, by process and correlation ID. The model has their names without the
     * versions, which these rules print, and the store's links would read every kernel. */
    Intern calls;
    VEC(Cell) names;
} Transfers;

typedef struct {
    int64_t process, correlation;
} CallKey;

typedef struct {
    CallKey key;
    Str name;
} PickedCall;

static CallKey call_key(const Event *event) {
    return (CallKey){process_of(event_int(event, EVENT_THREAD)),
                     event_int(event, EVENT_CORRELATION)};
}

static void pick_call(const void *state, const Event *event, Buf *out, void *memo) {
    (void)memo;
    const TransferRule *rule = ((const Transfers *)state)->rule;
    PickedCall picked = {call_key(event), cell_str(event->fields[EVENT_NAME])};
    if (picked.key.correlation && str_starts(picked.name, rule->calls) &&
        str_contains(picked.name, "Async") == rule->async)
        buf_bytes(out, &picked, sizeof picked);
}

static void take_calls(void *state, Str bytes) {
    Transfers *all = state;
    Arena *arena = all->arena;
    EACH_PICKED(PickedCall, picked, bytes) {
        if (intern_add(&all->calls, arena, KEY_OF(picked->key)) == all->names.count)
            vec_push(arena, &all->names, cell_keep(arena, cell_text(picked->name)));
    }
}

static Cell memory_kind(const Event *event, size_t field) {
    return cell_cstr(kind_label(event->kind, field, event->fields[field]));
}

static bool make_transfer_row(const void *state, const Event *event, Cell *row, Arena *text) {
    (void)text;
    const Transfers *all = state;
    CallKey key = call_key(event);
    size_t call = intern_find(&all->calls, KEY_OF(key));
    if (call == NOT_FOUND || !all->rule->blocks(event)) return false;
    *row++ = event_duration(event);
    *row++ = event->fields[EVENT_START];
    if (event->kind == KIND_MEMCPY) {
        *row++ = memory_kind(event, MEMCPY_SOURCE_KIND);
        *row++ = memory_kind(event, MEMCPY_TARGET_KIND);
        *row++ = event->fields[MEMCPY_BYTES];
    } else {
        *row++ = memory_kind(event, MEMSET_KIND);
        *row++ = event->fields[MEMSET_BYTES];
    }
    *row++ = event_pid(event);
    *row++ = event->fields[EVENT_DEVICE];
    *row++ = event->fields[EVENT_CONTEXT];
    size_t green = event->kind == KIND_MEMCPY ? (size_t)MEMCPY_GREEN_CONTEXT : MEMSET_GREEN_CONTEXT;
    *row++ = event_int(event, green) ? event->fields[green] : (Cell){0};
    *row++ = event->fields[EVENT_STREAM];
    *row = all->names.items[call];
    return true;
}

static Answer list_transfers(NsysRun *run, const TransferRule *rule) {
    Transfers all = {rule, &run->job->arena};
    if (!rule_narrow(run, NULL) ||
        !trace_scan(run->view->trace, trace_want(run->view->trace, KIND_BIT(KIND_CUDA_API)),
                    (EventVisitor){pick_call, take_calls, &all}))
        return (Answer){0};
    return longest_first(run, (NsysEventRows){make_transfer_row, &all});
}

static bool has_pageable_end(const Event *event) {
    return cell_whole(event->fields[MEMCPY_SOURCE_KIND]) == MEMORY_PAGEABLE ||
           cell_whole(event->fields[MEMCPY_TARGET_KIND]) == MEMORY_PAGEABLE;
}

static bool is_waited_for(const Event *event) {
    bool staged = event_int(event, MEMCPY_KIND) == COPY_HOST_TO_DEVICE &&
                  event_int(event, MEMCPY_BYTES) <= STAGED_BYTES;
    bool within_device = event_has(event, MEMCPY_SOURCE_DEVICE) &&
                         cell_whole(event->fields[MEMCPY_SOURCE_DEVICE]) ==
                             cell_whole(event->fields[MEMCPY_TARGET_DEVICE]);
    return !staged && !within_device;
}

static bool is_seen_by_host(const Event *event) {
    int64_t kind = event_int(event, MEMSET_KIND);
    return kind == MEMORY_PINNED || kind == MEMORY_MANAGED;
}

static Answer list_pageable_copies(NsysRun *run) {
    return list_transfers(run, &(TransferRule){"cudaMemcpy", true, has_pageable_end});
}

static Answer list_blocking_copies(NsysRun *run) {
    return list_transfers(run, &(TransferRule){"cudaMemcpy", false, is_waited_for});
}

static Answer list_blocking_memsets(NsysRun *run) {
    return list_transfers(run, &(TransferRule){"cudaMemset", false, is_seen_by_host});
}

/* The arguments are the columns for the kinds of memory. */
#define TRANSFER_COLUMNS(...)                                                                      \
    NSYS_COLUMNS({"Duration", NSYS_DURATION}, {"Start", NSYS_MOMENT}, __VA_ARGS__,                 \
                 {"Bytes", NSYS_BYTES}, {"PID", NSYS_ID}, {"Device ID", NSYS_ID},                  \
                 {"Context ID", NSYS_ID}, {"Green Context ID", NSYS_ID}, {"Stream ID", NSYS_ID},   \
                 {"API Name"})

const NsysReport cuda_memcpy_async_rule = {"cuda_memcpy_async",
                                           "CUDA Async Memcpy with Pageable Memory",
                                           RULE_ARGUMENTS,
                                           .kinds = KIND_BIT(KIND_MEMCPY),
                                           .also_kinds = KIND_BIT(KIND_CUDA_API),
                                           .columns = TRANSFER_COLUMNS({"Src Kind"}, {"Dst Kind"}),
                                           .build = list_pageable_copies,
                                           .is_rule = true};

const NsysReport cuda_memcpy_sync_rule = {"cuda_memcpy_sync",
                                          "CUDA Synchronous Memcpy",
                                          RULE_ARGUMENTS,
                                          .kinds = KIND_BIT(KIND_MEMCPY),
                                          .also_kinds = KIND_BIT(KIND_CUDA_API),
                                          .columns = TRANSFER_COLUMNS({"Src Kind"}, {"Dst Kind"}),
                                          .build = list_blocking_copies,
                                          .is_rule = true};

const NsysReport cuda_memset_sync_rule = {"cuda_memset_sync",
                                          "CUDA Synchronous Memset",
                                          RULE_ARGUMENTS,
                                          .kinds = KIND_BIT(KIND_MEMSET),
                                          .also_kinds = KIND_BIT(KIND_CUDA_API),
                                          .columns = TRANSFER_COLUMNS({"Memory Kind"}),
                                          .build = list_blocking_memsets,
                                          .is_rule = true};
