"""A question to loaded reports, beside the same question to the file, through the C library."""

from __future__ import annotations

import ctypes
import statistics
import time
from pathlib import Path

import inputs
from agreement import require
from timing import heading, judged, line

QUESTIONS = [
    "summary",
    *(f"stats --of {name}" for name in "kernels api nvtx nvtx-gpu budget steps".split()),
    "stats --of critical-path",
    "events --sort duration_ns:desc --limit 10",
]


def words(*arguments: str) -> ctypes.Array[ctypes.c_char_p]:
    return (ctypes.c_char_p * (len(arguments) + 1))(*(word.encode() for word in arguments), None)


def run_loaded(nsift: str | Path, rounds: int) -> None:
    library = ctypes.CDLL(str(Path(nsift).with_name("libnsift.so")))

    def cpu_seconds(function: str, *arguments: object) -> float:
        times = []
        for _ in range(3 * rounds):
            table, start = ctypes.c_void_p(), time.process_time()
            status = getattr(library, function)(*arguments, ctypes.byref(table))
            times.append(time.process_time() - start)
            library.nsift_table_free(table)
            require(status == 0, function)
        return statistics.median(times)

    trace, reports = str(inputs.plain()), ctypes.c_void_p()
    require(library.nsift_load(words(trace), ctypes.byref(reports)) == 0, "nsift_load")
    heading("Question", "To the file", "To loaded reports", "Share")
    for question in QUESTIONS:
        first = cpu_seconds("nsift_read", words(*question.split(), trace))
        second = cpu_seconds("nsift_reports_read", reports, words(*question.split()))
        share = judged(f"{second / first:.2f}", second <= first / 5)
        line(f"`{question}`", f"{first:.2f} s", f"{second:.2f} s", share)
    library.nsift_reports_free(reports)
