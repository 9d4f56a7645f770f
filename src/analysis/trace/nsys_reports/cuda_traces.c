/* nsys's listings of CUDA calls and of GPU work. */
#include "analysis/trace/nsys_reports/cuda.h"
#include "store/names.h"

enum { START, DURATION }; /* the first two columns of both reports */

/* As nsys writes it, an event with no correlation ID has 0. False for one with no start. */
static bool put_times(const Event *event, Cell *row, size_t correlation) {
    row[START] = event->fields[EVENT_START];
    row[DURATION] = event_duration(event);
    row[correlation] = cell_int(event_int(event, EVENT_CORRELATION));
    return event_has(event, EVENT_START);
}

enum { CALL_NAME = DURATION + 1, RESULT, CALL_ID, PID, TID, PRIORITY, THREAD_NAME };

static bool make_call_row(const void *state, const Event *call, Cell *row, Arena *text) {
    (void)text;
    const Trace *trace = state;
    int64_t pid = thread_pid(event_int(call, EVENT_THREAD));
    int64_t tid = thread_tid(event_int(call, EVENT_THREAD));
    row[CALL_NAME] = cell_text(event_name(trace, call));
    row[RESULT] = call->fields[API_RETURN];
    row[PID] = cell_int(pid);
    row[TID] = cell_int(tid);
    row[PRIORITY] = details_thread_priority(&trace->details, pid, tid);
    row[THREAD_NAME] = cell_text(details_thread_name(&trace->details, pid, tid));
    return put_times(call, row, CALL_ID);
}

static Answer build_calls(NsysRun *run) {
    static const SortKey order[] = {{START}, {CALL_ID}, {DURATION}};
    return answer_with(nsys_event_rows(
        run, (NsysEventRows){make_call_row, run->view->trace, {order, COUNT_OF(order)}}));
}

const NsysReport cuda_api_trace_report = {
    "cuda_api_trace", "CUDA API Trace", .kinds = KIND_BIT(KIND_CUDA_API),
    .columns = NSYS_COLUMNS({"Start", NSYS_MOMENT}, {"Duration", NSYS_DURATION}, {"Name"},
                            {"Result", NSYS_NUMBER}, {"CorrID", NSYS_NUMBER}, {"Pid", NSYS_NUMBER},
                            {"Tid", NSYS_NUMBER}, {"T-Pri", NSYS_NUMBER}, {"Thread Name"}),
    .build = build_calls};

enum { AXES = 3 };
enum {
    WORK_ID = DURATION + 1,
    GRID,
    BLOCK = GRID + AXES,
    REGISTERS = BLOCK + AXES,
    STATIC_SHARED,
    DYNAMIC_SHARED,
    BYTES,
    THROUGHPUT,
    SOURCE_MEMORY,
    TARGET_MEMORY,
    DEVICE,
    CONTEXT,
    GREEN_CONTEXT,
    STREAM,
    WORK_NAME
};

/* An ID of 0 means that there is none, as for a migration of unified memory. */
static Cell id_cell(const Event *event, size_t field) {
    return event_int(event, field) ? event->fields[field] : (Cell){0};
}

static Cell memory_cell(const Event *event, size_t field) {
    return event_has(event, field) ? cell_cstr(kind_label(event->kind, field, event->fields[field]))
                                   : (Cell){0};
}

static Cell device_cell(const Trace *trace, const Event *event, Arena *arena) {
    const Gpu *gpu = details_gpu(&trace->details, event_gpu(trace, event));
    Buf text = buf_in(arena);
    if (gpu && gpu->name.length) {
        buf_str(&text, gpu->name);
        buf_text(&text, " (");
    }
    buf_cell(&text, event->fields[EVENT_DEVICE]);
    if (gpu && gpu->name.length) buf_char(&text, ')');
    return cell_text(buf_view(&text));
}

static bool make_work_row(const void *state, const Event *event, Cell *row, Arena *text) {
    const Cell *fields = event->fields;
    Namer namer = *(const Namer *)state;
    namer.text = &(Buf){.arena = text};
    row[CONTEXT] = id_cell(event, EVENT_CONTEXT);
    row[STREAM] = id_cell(event, EVENT_STREAM);
    row[DEVICE] = device_cell(namer.run->view->trace, event, text);
    row[WORK_NAME] = cell_text(namer_name(&namer, event));
    if (event->kind == KIND_KERNEL) {
        memcpy(&row[GRID], &fields[KERNEL_GRID], AXES * sizeof(Cell));
        memcpy(&row[BLOCK], &fields[KERNEL_BLOCK], AXES * sizeof(Cell));
        row[REGISTERS] = fields[KERNEL_REGISTERS];
        row[STATIC_SHARED] = fields[KERNEL_STATIC_SHARED];
        row[DYNAMIC_SHARED] = fields[KERNEL_DYNAMIC_SHARED];
        row[GREEN_CONTEXT] = id_cell(event, KERNEL_GREEN_CONTEXT);
    } else if (event->kind == KIND_MEMCPY) {
        row[BYTES] = fields[MEMCPY_BYTES];
        row[SOURCE_MEMORY] = memory_cell(event, MEMCPY_SOURCE_KIND);
        row[TARGET_MEMORY] = memory_cell(event, MEMCPY_TARGET_KIND);
        row[GREEN_CONTEXT] = id_cell(event, MEMCPY_GREEN_CONTEXT);
    } else {
        row[BYTES] = fields[MEMSET_BYTES];
        row[SOURCE_MEMORY] = memory_cell(event, MEMSET_KIND);
        row[GREEN_CONTEXT] = id_cell(event, MEMSET_GREEN_CONTEXT);
    }
    double seconds = cell_number(event_duration(event)) / 1e9;
    if (seconds > 0) row[THROUGHPUT] = cell_float(cell_number(row[BYTES]) / seconds);
    return put_times(event, row, WORK_ID);
}

static Answer build_work(NsysRun *run) {
    static const SortKey order[] = {{START}, {WORK_ID}, {DURATION}};
    Namer *namer = arena_new(&run->job->arena, Namer, 1);
    if (!namer_open(namer, run)) return (Answer){0};
    return answer_with(
        nsys_event_rows(run, (NsysEventRows){make_work_row, namer, {order, COUNT_OF(order)}}));
}

const NsysReport cuda_gpu_trace_report = {
    "cuda_gpu_trace",
    "CUDA GPU Trace",
    KERNEL_NAMING,
    KIND_BIT(KIND_KERNEL) | KINDS_OF_TRANSFER,
    .columns = NSYS_COLUMNS(
        {"Start", NSYS_MOMENT}, {"Duration", NSYS_DURATION}, {"CorrId", NSYS_NUMBER},
        {"GrdX", NSYS_NUMBER}, {"GrdY", NSYS_NUMBER}, {"GrdZ", NSYS_NUMBER}, {"BlkX", NSYS_NUMBER},
        {"BlkY", NSYS_NUMBER}, {"BlkZ", NSYS_NUMBER}, {"Reg/Trd", NSYS_NUMBER},
        {"StcSMem", NSYS_BYTES}, {"DymSMem", NSYS_BYTES}, {"Bytes", NSYS_BYTES},
        {"Throughput", NSYS_RATE}, {"SrcMemKd"}, {"DstMemKd"}, {"Device"}, {"Ctx", NSYS_NUMBER},
        {"GreenCtx", NSYS_NUMBER}, {"Strm", NSYS_NUMBER}, {"Name"}),
    .build = build_work};
