#include "cli/commands.h"

const Command commands[COMMANDS] = {
    [COMMAND_INFO] =
        {"info", "REPORT...", "what a report holds, and what it lacks",
         "Lists a report's devices, tool versions, command line and contents, and says which "
         "commands it can serve. "
         "For a trace, that includes gaps in its samples and the profiler's own warnings.",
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
         "# Sampled GPU or SoC metrics, and one of them by its counter name\n"
         "nsift metrics trace.nsys-rep -o samples.csv\n"
         "nsift metrics trace.nsys-rep -m dramc__read_throughput.avg.pct_of_peak_sustained_elapsed "
         "--plot -\n"
         "# How busy were the SMs during each kernel?\n"
         "nsift metrics trace.nsys-rep -m 'SMs Active' --by kernel\n",
         run_metrics},
    [COMMAND_EVENTS] =
        {"events", "TRACE...", "every event of a trace, with its description",
         "Gives the Events View of Nsight Systems as one table, by start time. With a single "
         "--kind, that kind's own fields are columns too. "
         "nsift info lists the kinds that a trace has.",
         "# The whole Events View\n"
         "nsift events trace.nsys-rep -o events.csv\n"
         "# Kernels, with their launch shapes, latencies and occupancies as columns\n"
         "nsift events trace.nsys-rep --kind kernel -o kernels.csv\n"
         "# What happened inside one NVTX range, and on the GPU because of it\n"
         "nsift events trace.nsys-rep --nvtx forward\n",
         run_table},
    [COMMAND_STATS] = {"stats", "TRACE...", "summaries of a trace",
                       "Sums up the events of an Nsight Systems trace by name. Where nsys stats "
                       "has the same report, the names and numbers are the same.",
                       "# Where did the GPU's time go?\n"
                       "nsift stats trace.nsys-rep\n"
                       "# NVTX ranges as they ran on each GPU\n"
                       "nsift stats trace.nsys-rep --of nvtx-gpu --by gpu\n"
                       "# How long did the GPU wait?\n"
                       "nsift stats trace.nsys-rep --of idle\n",
                       run_table},
    [COMMAND_LIVE] =
        {"live", "-- ncu [NCU OPTIONS] PROGRAM...", "rows while the profiler runs",
         "Starts ncu and writes each launch's row as soon as ncu has written its result. The rows "
         "are those of nsift metrics, or with --roofline those of nsift roofline. "
         "The exit status is ncu's.",
         "# A CSV that grows while ncu works\n"
         "nsift live -m 'dram__*' -o rows.csv -- ncu --set full -c 1000 ./app\n"
         "# A roofline that is redrawn as launches arrive, keeping ncu's report\n"
         "nsift live --roofline --plot roofline.svg -- sudo ncu --set roofline -o app.ncu-rep "
         "./app\n",
         run_live},
    [COMMAND_REPAIR] = {"repair", "REPORT -o FILE", "rescue the report of a killed ncu run",
                        "Writes the complete blocks of a report that was cut short as a new "
                        "report, which ncu and its GUI open.",
                        "# After a job was killed\n"
                        "nsift repair cut.ncu-rep -o fixed.ncu-rep\n",
                        run_repair},
};
