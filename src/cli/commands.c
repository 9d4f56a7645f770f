#include "cli/commands.h"

const Command commands[COMMANDS] = {
    [COMMAND_INFO] = {"info", "REPORT...", "what a report holds, and what it lacks",
                      "Lists a report's devices, tool versions, command line, launches by kernel "
                      "and sections, and says which commands it can serve.",
                      "# What can this report tell me?\n"
                      "nsift info app.ncu-rep\n"
                      "# The same, for a script\n"
                      "nsift info app.ncu-rep -f json\n",
                      run_table},
    [COMMAND_ROOFLINE] = {"roofline", "REPORT...", "each kernel's point, ceilings and ridge",
                          "Gives the numbers behind Nsight Compute's roofline chart: a row for "
                          "each launch, precision and memory level. "
                          "The column 'basis' says whether a row is the GUI's own (report), comes "
                          "from raw counters (counters), or rests on an estimate (estimate).",
                          "# The table and the chart\n"
                          "nsift roofline app.ncu-rep -o roofline.csv --plot roofline.svg\n"
                          "# One point for each kernel, drawn in the terminal\n"
                          "nsift roofline app.ncu-rep --per-kernel --plot -\n"
                          "# A Jetson whose memory size does not tell its bandwidth\n"
                          "nsift roofline orin.ncu-rep --peak-bandwidth 68GB/s\n"
                          "# FLOPs and bytes from separate runs\n"
                          "nsift roofline flops.ncu-rep bytes.ncu-rep --combine\n",
                          run_roofline},
    [COMMAND_METRICS] =
        {"metrics", "REPORT...", "counters: per launch (ncu) or per sample (nsys)",
         "For Nsight Compute, gives a row for each launch and a column for each metric. For Nsight "
         "Systems, gives a row for each sample of GPU or SoC metrics.",
         "# Which metrics are there?\n"
         "nsift metrics app.ncu-rep --list\n"
         "# The DRAM counters of every launch\n"
         "nsift metrics app.ncu-rep -m 'dram__*' -o dram.csv\n"
         "# The five slowest launches\n"
         "nsift metrics app.ncu-rep -m gpu__time_duration.sum --sort gpu__time_duration.sum:desc "
         "--limit 5\n"
         "# Sampled GPU metrics\n"
         "nsift metrics trace.sqlite -o samples.csv\n",
         run_table},
};
