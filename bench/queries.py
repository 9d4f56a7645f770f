"""Everyday questions beside DuckDB, and `export` beside nsys, in CPU time."""

from __future__ import annotations

import csv
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import inputs
from agreement import require
from inputs import NSYS, WORK
from timing import Command

EVENTS = 3_000_000
GROUPED = "SELECT name, count(*), sum(duration_ns), max(duration_ns) FROM {} GROUP BY name"
FIRST = "SELECT * FROM {} LIMIT 5"
LONGEST = "SELECT * FROM {} ORDER BY duration_ns DESC LIMIT 10"
RUN_DUCKDB = """import csv, duckdb, sys
csv.writer(sys.stdout).writerows(duckdb.sql(sys.argv[1]).fetchall())"""
EXPORT_RATIO, EXPORT_MEGABYTES = 5, 256


def duckdb(query: str) -> Command:
    return Command([sys.executable, "-c", RUN_DUCKDB, query], "duckdb")


def measure_cpu(commands: list[Command], rounds: int) -> None:
    usage = WORK / "usage.txt"
    for _ in range(rounds):
        for command in commands:
            command.run("time", "-f", "%U %S %M", "-o", usage)
            user, system, kibibytes = map(float, usage.read_text().split())
            command.times.append(user + system)
            command.megabytes = kibibytes * 1.024e-3


def rows_of(command: Command) -> list[list[str]]:
    with open(command.output, newline="") as file:
        return list(csv.reader(file))


def figures(command: Command) -> str:
    return f"{command.seconds:.2f} s, {command.megabytes:.0f} MB"


def verdict(target: str, met: bool) -> str:
    return target if met else f"{target}, MISSED"


def line(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def beside_duckdb(job: str, ours: Command, peer: Command, most: int, *more: str) -> None:
    share = ours.seconds / peer.seconds
    targets = "; ".join([verdict(f"{most} times its time", share <= most), *more])
    line(job, figures(ours), "DuckDB", figures(peer), f"{share:.1f} of its time", targets)


def longest_events(nsift: str | Path, trace: Path, copy: Path, rounds: int) -> None:
    words = "--sort duration_ns:desc --limit 10"
    ours = Command([nsift, "events", trace, *words.split()], "ours")
    peer = duckdb(LONGEST.format(f"'{copy}'"))
    measure_cpu([ours, peer], 3 * rounds)
    header, *rows = rows_of(ours)
    place = header.index("duration_ns")
    require([row[place] for row in rows] == [row[place] for row in rows_of(peer)] != [], words)
    beside_duckdb(f"`events {words}`", ours, peer, 2, verdict("64 MB", ours.megabytes <= 64))


def all_events(nsift: str | Path, rounds: int) -> None:
    trace = inputs.training(EVENTS)
    rows, text = (Command([nsift, "events", trace, "-f", kind], kind) for kind in ("csv", "text"))
    earlier = Command([inputs.first_release(), "events", trace, "-f", "csv"], "earlier")
    measure_cpu([rows, text, earlier], 2 * rounds)
    with open(rows.output, newline="") as file:
        require(sum(1 for _ in csv.reader(file)) == EVENTS + 1, "the number of events")
    share = rows.seconds / earlier.seconds
    targets = verdict("half its time", share <= 0.5), verdict("128 MB", rows.megabytes <= 128)
    beside = "nsift 0.1", figures(earlier), f"{share:.2f} of its time"
    line("`events -f csv`", figures(rows), *beside, "; ".join(targets))
    share = text.seconds / rows.seconds
    target = verdict("2 times its time", share <= 2)
    line("`events -f text`", figures(text), "`-f csv`", "", f"{share:.1f} of its time", target)
    for command in rows, text, earlier:
        command.output.unlink()


def queries(nsift: str | Path, rounds: int) -> None:
    trace, copy = inputs.training(EVENTS), WORK / "events.parquet"
    subprocess.run([nsift, "events", trace, "-o", copy], check=True)
    longest_events(nsift, trace, copy, rounds)
    for job, query, most in ("count, sum and max by name", GROUPED, 4), ("`LIMIT 5`", FIRST, 2):
        ours = Command([nsift, "sql", trace, "-q", query.format("events")], "ours")
        peer = duckdb(query.format(f"'{copy}'"))
        measure_cpu([ours, peer], 3 * rounds)
        require(sorted(rows_of(ours)[1:]) == sorted(rows_of(peer)) != [], job)
        beside_duckdb(f"`sql`: {job}", ours, peer, most)
    copy.unlink()


def export_beside_nsys(
    nsift: str | Path, trace: Path, kind: str, table: str, rounds: int
) -> tuple[Command, Command]:
    """Requires the times of nsift's table of that kind to be those of nsys's `table`."""
    mine, theirs = WORK / "tables", WORK / "nsys.parquetdir"
    ours = Command([nsift, "export", trace, "-o", mine], "ours", [mine])
    options = "export -q true -t parquetdir -o".split()
    peer = Command([NSYS, *options, theirs, trace], "log", [theirs])
    measure_cpu([ours, peer], rounds)
    our_times = f"SELECT start_ns, end_ns FROM '{mine}/events_{kind}.parquet'"
    their_times = f"""SELECT start, "end" FROM '{theirs}/{table}.parquet'"""
    counts = duckdb(f"""SELECT (SELECT count(*) FROM ({our_times} INTERSECT ALL {their_times})),
        (SELECT count(*) FROM ({our_times})), (SELECT count(*) FROM ({their_times}))""")
    counts.run()
    require(len(set(rows_of(counts)[0])) == 1, f"the exported events of {trace.name}")
    shutil.rmtree(mine)
    shutil.rmtree(theirs)
    return ours, peer


def trace_exports(nsift: str | Path, rounds: int) -> None:
    name = "`nsys export -t parquetdir`"
    ours, peer = export_beside_nsys(nsift, inputs.ranges(EVENTS), "nvtx", "NVTX_EVENTS", 2 * rounds)
    ratio = peer.seconds / ours.seconds
    targets = (
        verdict(f"{EXPORT_RATIO}x", ratio >= EXPORT_RATIO),
        verdict(f"{EXPORT_MEGABYTES} MB", ours.megabytes <= EXPORT_MEGABYTES),
    )
    job = "`export`, recorded ranges"
    line(job, figures(ours), name, figures(peer), f"{ratio:.1f}x", "; ".join(targets))

    ours = Command([nsift, "export", inputs.training(EVENTS), "-o", WORK / "tables"], "ours")
    measure_cpu([ours], 1)
    shutil.rmtree(WORK / "tables")
    target = verdict(f"{EXPORT_MEGABYTES} MB", ours.megabytes <= EXPORT_MEGABYTES)
    line("`export`, the training loop", figures(ours), "", "", "", target)

    trace = inputs.CORPUS / "nsys/pytorch-10steps-a100.nsys-rep"
    ours, peer = export_beside_nsys(nsift, trace, "kernel", "CUPTI_ACTIVITY_KIND_KERNEL", rounds)
    ratio = peer.seconds / ours.seconds
    line(f"`export`, {trace.stem}", figures(ours), name, figures(peer), f"{ratio:.1f}x", "")


def database_size(nsift: str | Path) -> None:
    report, path = inputs.launches(1000), WORK / "launches.sqlite"
    ours = Command([nsift, "export", report, "-o", path], "ours", [path])
    measure_cpu([ours], 1)
    with closing(sqlite3.connect(path)) as database:
        launches = database.execute("SELECT count(DISTINCT launch) FROM instances").fetchone()
    require(launches == (1000,), "the exported launches")
    size, own = path.stat().st_size / 1e6, report.stat().st_size / 1e6
    target = verdict("a smaller file", size < own)
    job = "`export -o FILE.sqlite`, 1,000 launches"
    line(
        job, figures(ours), "The report", f"{own:.0f} MB on disk", f"{size:.0f} MB on disk", target
    )
    path.unlink()


def run_queries(nsift: str | Path, rounds: int) -> None:
    print("\n| Job | nsift | Peer | Its time and memory | Ratio | Target |\n" + "|---" * 6 + "|")
    queries(nsift, rounds)
    all_events(nsift, rounds)
    trace_exports(nsift, rounds)
    database_size(nsift)
