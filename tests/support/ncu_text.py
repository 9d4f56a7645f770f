"""Two made-up launches, printed as each of ncu's pages and as the GUI's export."""

from __future__ import annotations

import csv
import io

KERNELS = ['scale<"a,b", (int)2>(float *, int)', "réduire(double const*)"]
TIME, BYTES, CLOCK, CYCLES = METRICS = [
    "gpu__time_duration.sum",
    "dram__bytes.sum",
    "sm__cycles_elapsed.avg.per_second",
    "sm__cycles_elapsed.avg",
]
# What the pages below print, in base units.
VALUES = [
    {TIME: 900_000, BYTES: 690_960_320, CLOCK: 1_310_000_000, CYCLES: 1_209_826.25},
    {TIME: 1_100_000, BYTES: 2_500, CLOCK: 765_000_000, CYCLES: 10.91},
]
PRINTED = [
    [("us", "900"), ("byte", "690,960,320"), ("Ghz", "1.31"), ("cycle", "1,209,826.25")],
    [("ms", "1.1"), ("Kbyte", "2.50"), ("cycle/usecond", "765"), ("cycle", "10.91")],
]
RAW_UNITS = ["usecond", "byte", "cycle/nsecond", "cycle"]
RAW = [["900", "690,960,320", "1.31", "1,209,826.25"], ["1,100", "2,500", "0.765", "10.91"]]
IDENTITY = ["ID", "Process ID", "Process Name", "Host Name", "Kernel Name", "Context", "Stream"]
IDENTITY += ["Block Size", "Grid Size", "Device", "CC"]
SECTION = "Command line profiler metrics"


def identity(launch: int) -> list[str]:
    process = [str(launch), "4242", "app", "node1"]
    return [*process, KERNELS[launch], "1", "7", "(256, 1, 1)", "(64, 2, 1)", "0", "8.6"]


def details(number=str) -> list[list[str]]:
    header = [*IDENTITY, "Section Name", "Metric Name", "Metric Unit", "Metric Value"]
    return [[*header, "Rule Name", "Rule Type", "Rule Description"]] + [
        [*identity(launch), SECTION, metric, unit, number(value)]
        for launch, printed in enumerate(PRINTED)
        for metric, (unit, value) in zip(METRICS, printed)
    ]


def raw(number=str) -> list[list[str]]:
    values = [[*identity(launch), *map(number, row)] for launch, row in enumerate(RAW)]
    return [IDENTITY + METRICS, [""] * len(IDENTITY) + RAW_UNITS, *values]


def transposed(number=str) -> list[list[str]]:
    table = [["ID", "0", "1"], ["Time", "2026-Feb-20 23:32:21", "2026-Feb-20 23:32:22"]]
    table += [["Function Name", "scale__a", "reduce__b"], ["Demangled Name", *KERNELS]]
    table += [["Process", "[4242] app", "[4242] app"], ["Grid Size", *["   64,    2,    1"] * 2]]
    for i, metric in enumerate(METRICS):
        table.append([f"{metric} [{RAW_UNITS[i]}]", number(RAW[0][i]) + " {8}", number(RAW[1][i])])
    return table


def as_csv(table: list[list[str]], **dialect) -> str:
    out = io.StringIO()
    csv.writer(out, **{"quoting": csv.QUOTE_ALL, "lineterminator": "\n"} | dialect).writerows(table)
    return out.getvalue()


def plain(number=str, style: str = "details") -> str:
    """`style` is "details", "raw", or "old" for the details page with no titles."""
    indent = "  " if style == "raw" else "    "
    ruler = f"{indent}{'-' * 40} {'-' * 15} {'-' * 20}"

    def row(name: str, unit: str, value: str) -> str:
        return f"{indent}{name:40} {unit:>15} {value:>20}"

    lines = ["[4242] app@node1"]
    for kernel, printed in zip(KERNELS, PRINTED):
        if style == "old":
            lines.append(f"  {kernel}, 2021-Jan-05 10:00:00, Context 1, Stream 7")
        else:
            lines.append(
                f"  {kernel} (64, 2, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 8.6"
            )
        lines += [] if style == "raw" else [f"    Section: {SECTION}", ruler]
        lines += (
            [] if style == "old" else [row("Metric Name", "Metric Unit", "Metric Value"), ruler]
        )
        lines += [row(name, unit, number(value)) for name, (unit, value) in zip(METRICS, printed)]
        lines += [""] if style == "raw" else [ruler, ""]
    return "\n".join(lines) + "\n"


PAGES = {
    "details.csv": lambda number=str: as_csv(details(number)),
    "raw.csv": lambda number=str: as_csv(raw(number)),
    "gui.csv": lambda number=str: as_csv(transposed(number), quoting=csv.QUOTE_MINIMAL),
    "details.txt": plain,
    "old.txt": lambda number=str: plain(number, "old"),
    "raw.txt": lambda number=str: plain(number, "raw"),
}
