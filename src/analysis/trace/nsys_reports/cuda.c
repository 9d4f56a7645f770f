#include "analysis/trace/nsys_reports/cuda.h"

#include "store/names.h"

bool namer_open(Namer *namer, const NsysRun *run) {
    *namer = (Namer){run, EVENT_NAME, nsys_flag(run, "nvtx-name"), buf_owned_by(&run->job->arena)};
    if (nsys_flag(run, "base")) namer->kernel_field = KERNEL_SHORT_NAME;
    if (nsys_flag(run, "mangled")) namer->kernel_field = KERNEL_MANGLED_NAME;
    if (kinds_hold(run->report->kinds, KIND_KERNEL)) model_note_whole_graphs(run->view->model);
    return !namer->with_range || (view_need_activity(run->view) && view_need_ranges(run->view));
}

Str namer_name(const Namer *namer, const Event *event) {
    const TraceView *view = namer->run->view;
    Buf *text = namer->text;
    text->length = 0;
    if (event->kind == KIND_MEMSET) return STR("[CUDA memset]");
    if (event->kind == KIND_MEMCPY) {
        buf_printf(text, "[CUDA memcpy %s]",
                   kind_label(KIND_MEMCPY, MEMCPY_KIND, event->fields[MEMCPY_KIND]));
        return buf_view(text);
    }
    bool is_kernel = event->kind == KIND_KERNEL;
    Str name = is_kernel && event_has(event, namer->kernel_field)
                   ? cell_str(event->fields[namer->kernel_field])
                   : event_name(view->trace, event);
    if (!is_kernel || !namer->with_range) return name;
    Place place = event_place(view, event);
    const Range *range = place_range(view, &place);
    if (!range) return name;
    buf_str(text, ranges_name(view->ranges, range->name).name);
    buf_char(text, '/');
    buf_str(text, name);
    return buf_view(text);
}

void put_dimensions(Buf *out, const Event *kernel, size_t field) {
    for (size_t i = 0; i < 3; i++) {
        int64_t size = event_int(kernel, field + i);
        int spaces = (i > 0) + (size < 1000) + (size < 100) + (size < 10);
        buf_repeat(out, " ", (size_t)spaces);
        buf_int(out, size);
    }
}

const Call *kept_call(const NsysRun *run, const Event *kernel) {
    const Call *call = event_call(run->view, kernel);
    return call && view_overlaps(run->view, (Interval){call->start, call->end}) ? call : NULL;
}
