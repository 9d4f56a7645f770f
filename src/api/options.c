/* Every option, in the order that --help shows them. */
#include "api/values.h"

enum {
    INFO = 1U << COMMAND_INFO,
    ROOFLINE = 1U << COMMAND_ROOFLINE,
    METRICS = 1U << COMMAND_METRICS,
    TABLES = INFO | ROOFLINE | METRICS,
    EVERY = (1U << COMMANDS) - 1,
};

#define AT(member) offsetof(Request, member)

const Option options[] = {
    {"metric", 'm', "NAME", METRICS, add_text, AT(query.metrics),
     "a metric's name or a glob, in any case; may repeat"},
    {"long", 0, NULL, METRICS, set_flag, AT(query.long_form),
     "a row for each value, with its unit"},
    {"list", 0, NULL, METRICS, set_flag, AT(query.list), "the metrics' names, units and labels",
     .view = true},
    {"instances", 0, NULL, METRICS, set_flag, AT(query.instances),
     "per-instance values, such as PM samples", FOR_PROFILES, .view = true},
    {"rules", 0, NULL, METRICS, set_flag, AT(query.rules),
     "NVIDIA's stored findings and their estimated speed-ups", FOR_PROFILES, .view = true},
    {"per-kernel", 0, NULL, METRICS | ROOFLINE, set_flag, AT(query.per_kernel),
     "aggregate the launches of each kernel", FOR_PROFILES, .view = true},
    {"aggregate", 0, "mean|min|max|sum", METRICS, set_choice, AT(query.aggregate),
     "what --per-kernel gives; the mean by default", FOR_PROFILES},

    {"plot", 0, "FILE.svg", ROOFLINE, set_text, AT(plot),
     "draw the chart; - draws it in the terminal, in place of the rows"},
    {"all", 0, NULL, ROOFLINE, set_flag, AT(query.all), "also the tensor paths that did no work"},
    {"combine", 0, NULL, ROOFLINE, set_flag, AT(query.combine),
     "join reports of separate runs, launch by launch"},
    {"explain", 0, NULL, ROOFLINE, set_flag, AT(query.explain),
     "each number's formula, with the metrics and values that went in"},
    {"peak-bandwidth", 0, "RATE", ROOFLINE, add_peak_bandwidth, AT(query.peak_bandwidth),
     "the DRAM ceiling, as 102.4GB/s, or another level's, as l2=2TB/s"},
    {"peak-flops", 0, "RATE", ROOFLINE, add_peak_flops, AT(query.peak_flops),
     "the compute ceiling, as 7.8TFLOP/s, or one precision's, as fp64=7.8T"},
    {"ncu-options", 0, NULL, ROOFLINE, set_flag, AT(ncu_options),
     "print the ncu options that collect a full roofline"},

    {"kernel", 'k', "REGEX", TABLES, add_pattern, AT(query.selection.kernels),
     "only kernels whose name matches"},
    {"launch", 0, "IDS", TABLES, add_ids, AT(query.selection.launches),
     "only these launches, by ncu's IDs: 0,5-9", FOR_PROFILES},
    {"nvtx", 0, "NAME", TABLES, add_text, AT(query.selection.nvtx),
     "only what is inside this NVTX range: a name, a glob or domain@name"},
    {"gpu", 0, "N", TABLES, add_ids, AT(query.selection.gpus), "only these GPUs"},
    {"from", 0, "TIME", METRICS, set_time, AT(query.selection.from),
     "nothing before this time: 1.5s, 200ms", FOR_TRACES},
    {"to", 0, "TIME", METRICS, set_time, AT(query.selection.to), "nothing after this time",
     FOR_TRACES},

    {"columns", 0, "A,B", TABLES, add_text, AT(query.shape.columns),
     "only these columns, by name or glob"},
    {"sort", 0, "COLUMN[:desc]", TABLES, add_text, AT(query.shape.sort),
     "sort the rows; may repeat"},
    {"limit", 0, "N", TABLES, set_count, AT(query.shape.limit), "at most N rows"},
    {"output", 'o', "FILE", TABLES, set_text, AT(output),
     "write to FILE, in the format of its extension"},
    {"format", 'f', "FORMAT", TABLES, set_text, AT(format),
     "text, csv, tsv, json, jsonl or markdown; by default text on a terminal and csv elsewhere"},
    {"verbatim", 0, NULL, TABLES, set_flag, AT(verbatim),
     "in CSV and TSV, no ' before text that a spreadsheet would run"},
    {"threads", 0, "N", TABLES, set_threads, 0,
     "the threads to use; the output does not depend on it"},
    {"help", 'h', NULL, EVERY, set_flag, AT(help), "show this help"},
};

const size_t option_count = COUNT_OF(options);
