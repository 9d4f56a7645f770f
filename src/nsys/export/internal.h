/* What the files of the export reader share. */
#ifndef NSIFT_NSYS_EXPORT_INTERNAL_H
#define NSIFT_NSYS_EXPORT_INTERNAL_H

#include "nsys/export/database.h"
#include "nsys/trace.h"

/* The ways in which exports have kept samples. */
typedef enum {
    STORE_GPU_TABLE,
    STORE_SOC_TABLE,
    STORE_GENERIC_DATA,
    STORE_GENERIC_JSON,
    STORES
} Store;

typedef struct {
    Str name;
    int64_t id;
    int size; /* in bytes; 0 if the export does not say */
    bool is_unsigned;
    size_t index; /* among its source's fields */
} StoredField;

typedef struct {
    int64_t id;
    unsigned source_id;
    size_t source;
    Store store;
    bool has_store, has_sizes, marks_gaps;
    VEC(StoredField) fields; /* by ID */
    Intern names;            /* as stored, in the same order */
} SampleType;

typedef struct {
    int64_t id;
    Str text;
} StoredString;

typedef struct {
    Trace trace;
    Database *database;
    VEC(StoredString) strings; /* by ID */
    bool strings_loaded;
    VEC(SampleType) sample_types;
    bool sample_types_loaded;
    const char *sample_queries[STORES];
} Export;

/* export_load_strings must come first. Empty if there is no such string. */
bool export_load_strings(Export *export);
Str export_string(const Export *export, int64_t id);

bool export_load_sample_types(Export *export);
SampleType *export_sample_type(const Export *export, int64_t id);
bool export_index_samples(Trace *trace);
bool export_read_samples(const Trace *trace, const SampleChunk *chunk, Samples *samples);

#endif
