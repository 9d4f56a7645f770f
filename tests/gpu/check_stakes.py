"""Sets each first finding's stake beside what the fix really gained, as a Markdown table.

    tests/gpu/record.sh FOLDER && python3 tests/gpu/check_stakes.py FOLDER

It needs no GPU, and fails if a gain passes every stake of its program by more than 5 points.
"""

from __future__ import annotations

import csv
import os
import subprocess
import sys
from pathlib import Path

NSIFT = os.environ.get("NSIFT", str(Path(__file__).resolve().parents[2] / "build/nsift"))
NOISE_PCT = 5


def table(*arguments) -> list[dict]:
    command = [NSIFT, *map(str, arguments), "-f", "csv"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return list(csv.DictReader(text.splitlines(True)))


def judge(case: str, summary: list[dict], before: float, after: float) -> bool:
    findings = [row for row in summary if row["topic"] == "finding"]
    stakes = [float(row["value"]) for row in findings if row["value"]]
    named = ", ".join(
        f"`{row['name']}`" + (f" {float(row['value']):.0f}%" if row["value"] else "")
        for row in findings[:2]
    )
    gain = 100 * (1 - after / before)
    print(f"| {case} | {named or 'None'} | {gain:.0f}% |")
    return gain <= max(stakes, default=0) + NOISE_PCT


def judge_kernels(faulty: Path, fixed: Path) -> list[bool]:
    """The reports have their launches in one order, and the second may have more."""
    time = "gpu__time_duration.sum"
    launches = (table("metrics", report, "-m", time) for report in (faulty, fixed))
    return [
        judge(
            f"{faulty.stem} {before['launch']}, {before['kernel'].partition('<')[0]}",
            table("summary", faulty, "--launch", before["launch"]),
            float(before[time]),
            float(after[time]),
        )
        for before, after in zip(*launches)
    ]


def judge_runs(folder: Path) -> list[bool]:
    steps = dict(csv.reader((folder / "steps.csv").read_text().splitlines()))
    return [
        judge(case, table("summary", folder / f"{case}.json.gz"), float(time), float(fixed))
        for case, time in steps.items()
        if (fixed := steps.get(f"{case}-fixed"))
    ]


def main() -> int:
    folder = Path(sys.argv[1])
    print("| Program | First findings, and their stakes | Gain |\n|---|---|---|")
    results = judge_runs(folder) if (folder / "steps.csv").exists() else []
    for fixed in sorted(folder.glob("*-fixed.ncu-rep")):
        results += judge_kernels(folder / fixed.name.replace("-fixed", ""), fixed)
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
