#include "model/model.h"

TraceModel *model_new(Trace *trace) {
    TraceModel *model = arena_new(&trace->job->arena, TraceModel, 1);
    *model = (TraceModel){trace, trace->job, job_scratch(trace->job),
                          .checked = trace->surely_present, .present = trace->surely_present};
    return model;
}

TraceModel *model_borrow(const TraceModel *loaded, Job *job, const char *name) {
    TraceModel *model = model_new(trace_borrow(loaded->trace, job, name));
    model->loaded = loaded;
    model->domains = loaded->domains;
    model->loops = loaded->loops;
    model->losses = loaded->losses;
    memcpy(model->silences, loaded->silences, sizeof model->silences);
    return model;
}

void model_release(TraceModel *model) {
    if (model->passing) model_free_parts(model);
}

void model_free_parts(TraceModel *model) {
    arena_free(model->arena);
    *model = (TraceModel){model->trace,
                          model->job,
                          model->arena,
                          .checked = model->checked,
                          .present = model->present,
                          .loaded = model->loaded,
                          .losses = model->losses,
                          .domains = model->domains};
}

bool model_has(TraceModel *model, KindSet kinds) {
    for (size_t i = 0; !(model->present & kinds) && i < KNOWN_KINDS; i++) {
        if (!kinds_hold(kinds & ~model->checked, i)) continue;
        model->checked |= KIND_BIT(i);
        if (trace_has(model->trace, trace_want(model->trace, KIND_BIT(i))))
            model->present |= KIND_BIT(i);
    }
    return (model->present & kinds) != 0;
}

void model_note_whole_graphs(TraceModel *model) {
    if (model_has(model, KIND_BIT(KIND_GRAPH)))
        job_note(model->job,
                 "%s: the kernels inside its CUDA graphs were not recorded. nsys profile "
                 "--cuda-graph-trace=node records them",
                 model->trace->name);
}

uint64_t *model_count_kinds(TraceModel *model, KindSet kinds) {
    uint64_t *counts = arena_new(&model->job->arena, uint64_t, KNOWN_KINDS);
    ChunkList chunks = {0};
    if (!store_find(model->trace, trace_want(model->trace, kinds), false, &chunks) ||
        !store_index(model->trace, &chunks))
        return NULL;
    for (size_t i = 0; i < chunks.count; i++)
        for (size_t kind = 0; kind < KNOWN_KINDS; kind++)
            if (kinds_hold(kinds, kind))
                counts[kind] += store_chunk_index(model->trace, chunks.items[i])->counts[kind];
    trace_note_flaws(model->trace, kinds);
    return counts;
}
