"""Every command once on 100 million events. It takes 5 GB of disk, and runs only by name.

`summary`, `report` and `export` run with a limit of 2 GB on the memory that is not a file's.
"""

from __future__ import annotations

import shlex
import shutil
import subprocess
from pathlib import Path

from inputs import WORK, long_training

EVENTS, MOST_BYTES = 100_000_000, 2_000_000_000
GROUPED = "SELECT name, count(*), sum(duration_ns), max(duration_ns) FROM events GROUP BY name"
SUMMARIES = "kernels api nvtx nvtx-gpu gpu budget steps launches"
JOBS = [
    "info",
    "summary",
    *(f"stats --of {name}" for name in SUMMARIES.split()),
    "stats --of gaps --limit 10",
    "stats -r cuda_gpu_kern_sum",
    "events --sort duration_ns:desc --limit 10",
    "events --unsorted -f csv",
    "events -f csv",
    f"sql -q '{GROUPED}'",
    "diff TRACE",
    "report -o OUT.html",
    "export -o OUT",
]


def run_largest(nsift: str | Path) -> None:
    trace, out, usage = long_training(EVENTS), WORK / "largest", WORK / "usage.txt"
    print("| Command | Time | CPU time | Memory |\n|---|---|---|---|")
    for job in JOBS:
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        named: dict[str, str | Path] = {
            "TRACE": trace,
            "OUT": out / "tables",
            "OUT.html": out / "page.html",
        }
        words = [named.get(word, word) for word in shlex.split(job)]
        timed: list[str | Path] = ["time", "-f", "%e %U %S %M", "-o", usage]
        if words[0] in ("summary", "report", "export"):
            timed += ["sh", "-c", f'ulimit -d {MOST_BYTES >> 10} && exec "$@"', "sh"]
        subprocess.run([*timed, nsift, *words, trace], stdout=subprocess.DEVNULL, check=True)
        wall, user, system, kibibytes = map(float, usage.read_text().split())
        print(
            f"| `{job}` | {wall:.1f} s | {user + system:.1f} s | {kibibytes * 1.024e-3:,.0f} MB |",
            flush=True,
        )
    shutil.rmtree(out)
