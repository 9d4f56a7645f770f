"""Runs nsift and NVIDIA's tools in turn, checks their answers, and prints Markdown tables."""

from __future__ import annotations

import argparse
import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import agreement
import browsing
import inputs
import largest
import loaded
import memory
import paths
import predictions
import pytorch_traces
import queries
import viewing
from inputs import CORPUS, NCU, NSIGHT, NSYS, ROOT, WORK
from timing import Command, judged, line, measure

NSIFT = os.environ.get("NSIFT", ROOT / "build/nsift")
JOIN = """SELECT timestamp AS time_ns, metricName AS metric, value
    FROM GPU_METRICS JOIN TARGET_INFO_GPU_METRICS USING (typeId, metricId)"""
NSYS_AI = WORK / "venv/bin/nsys-ai"


def nsift(*words: str | Path, name: str = "ours") -> Command:
    return Command([NSIFT, *words], name)


def shown(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def report(
    job: str, ours: Command, peer: str, theirs: Sequence[Command], target: float | None, agreed: int
) -> None:
    agreement.require(agreed > 0, f"nothing was compared for {job}")
    seconds = sum(command.seconds for command in theirs)
    ratio = seconds / ours.seconds
    verdict = f"{target:g}x{'' if ratio >= target else ', MISSED'}" if target else ""
    peak = max(command.megabytes for command in theirs)
    line(
        job,
        f"{shown(ours.seconds)}, {ours.megabytes:.0f} MB",
        peer,
        f"{shown(seconds)}, {peak:.0f} MB",
        f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.1f}x",
        verdict,
        f"{agreed:,}",
    )


def report_share(job: str, ours: Command, peer: str, simpler: Command) -> None:
    """For a command that may take twice the time of a simpler one of nsift's."""
    share = ours.seconds / simpler.seconds
    figures = f"{shown(ours.seconds)}, {ours.megabytes:.0f} MB"
    verdict = f"twice its time{'' if share <= 2 else ', MISSED'}"
    line(job, figures, peer, "", f"{share:.1f} of its time", verdict, "")


def ncu_metrics(rounds: int) -> None:
    single = CORPUS / "ncu/t4_2024.2_full_pmsampling.ncu-rep"
    for job, path, target in (
        ("one launch", single, 50),
        ("1,000 launches", inputs.launches(1000), 100),
    ):
        ours = nsift("metrics", path)
        peer = Command([NCU, "-i", path, "--csv", "--page", "raw", "--print-units", "base"])
        roofline = nsift("roofline", path, name="roofline")
        measure([ours, roofline], [peer], rounds)
        agreed = agreement.launch_metrics(ours.output, peer.output)
        report(f"`metrics`, {job}", ours, "`ncu -i --csv --page raw`", [peer], target, agreed)
    report_share("`roofline`, the same", roofline, "`nsift metrics`", ours)


def beside_ncu_page(
    command: str, page: str, agree: Callable[[Path, Path], int], rounds: int
) -> None:
    for job, path in (
        ("one launch", NSIGHT / "extras/samples/instructionMix/sobelFloat.ncu-rep"),
        ("18 launches", CORPUS / "ncu/h100_2023.2_roofline.ncu-rep"),
    ):
        ours = nsift(command, path)
        peer = Command([NCU, "-i", path, "--csv", "--page", page, "--print-units", "base"])
        measure([ours], [peer], rounds)
        agreed = agree(ours.output, peer.output)
        report(f"`{command}`, {job}", ours, f"`ncu -i --csv --page {page}`", [peer], 50, agreed)


def ncu_summary(rounds: int) -> None:
    beside_ncu_page("summary", "details", agreement.kernel_facts, rounds)


def ncu_source(rounds: int) -> None:
    beside_ncu_page("source", "source", agreement.source_totals, rounds)


def copy_of(name: str) -> Path:
    """nsys writes beside its input."""
    return Path(shutil.copyfile(CORPUS / f"nsys/{name}.nsys-rep", WORK / f"{name}.nsys-rep"))


def exporter(trace: Path, kind: str) -> Command:
    target = trace.with_suffix(f".{kind}")
    return Command([NSYS, "export", "-q", "true", "-t", kind, "-o", target, trace], "log", [target])


def sampled_metrics(rounds: int) -> None:
    trace = copy_of("gpumetrics-t1000-cufft-mempool")
    export = exporter(trace, "sqlite")
    join = Command(["sqlite3", "-csv", "-header", export.leaves[0], JOIN])
    ours = nsift("metrics", trace)
    measure([ours], [export, join], rounds)
    agreed = agreement.samples(ours.output, join.output)
    job = "`metrics`, 4 million samples' values"
    report(job, ours, "`nsys export`, then a join", [export, join], 100, agreed)
    report("The same", ours, "`nsys export` alone", [export], 50, agreed)
    long = nsift("metrics", export.leaves[0], "--long")
    measure([long], [], rounds)
    report(
        "`metrics --long`, from that export",
        long,
        "the join",
        [join],
        3,
        agreement.samples(long.output, join.output),
    )


def summariser(trace: Path, name: str) -> Command:
    return Command(
        [NSYS, "stats", "-q", "-r", name, "-f", "csv", trace], leaves=[trace.with_suffix(".sqlite")]
    )


def nvtx_stats(rounds: int) -> None:
    trace = inputs.ranges(3_000_000)
    ours, peer = nsift("stats", trace, "--of", "nvtx"), summariser(trace, "nvtx_sum")
    measure([ours], [peer], rounds)
    report(
        "`stats --of nvtx`, 3 million events",
        ours,
        "`nsys stats`",
        [peer],
        60,
        agreement.summary(ours.output, peer.output),
    )


def default_reports(rounds: int) -> None:
    trace = copy_of("pytorch-10steps-a100")
    ours = nsift("stats", trace, "-r", "default", "-f", "csv", "--verbatim")
    peer = Command([NSYS, "stats", "-q", "-f", "csv", trace], leaves=[trace.with_suffix(".sqlite")])
    measure([ours], [peer], rounds)
    job = "`stats -r default`, pytorch-10steps-a100"
    report(job, ours, "`nsys stats`", [peer], 40, agreement.nsys_reports(ours.output, peer.output))


def kernel_stats(rounds: int) -> None:
    for name in "mpi-nccl-v100", "jetson-orin-cuda":
        trace = copy_of(name)
        ours, peer = (
            nsift("stats", trace, "--of", "kernels", "--verbatim"),
            summariser(trace, "cuda_gpu_kern_sum"),
        )
        measure([ours], [peer], rounds)
        job = f"`stats --of kernels`, {name}"
        report(job, ours, "`nsys stats`", [peer], 25, agreement.summary(ours.output, peer.output))
    if NSYS_AI.exists():
        query = "skill run top_kernels --format json -p limit=1000".split()
        other = Command([NSYS_AI, *query, trace], leaves=[trace.with_suffix(".parquetdir")])
        measure([], [other], rounds)
        report(
            "The same",
            ours,
            "nsys-ai, with its export",
            [other],
            None,
            agreement.kernel_counts(ours.output, other.output),
        )


def run_summary(rounds: int) -> None:
    trace = copy_of("pytorch-10steps-a100")
    ours = nsift("summary", trace)
    if NSYS_AI.exists():
        other = Command([NSYS_AI, "diagnose", trace], leaves=[trace.with_suffix(".parquetdir")])
        export = exporter(trace, "sqlite")
        measure([ours], [other], rounds)
        measure([], [export], 1)
        agreed = agreement.span(ours.output, export.leaves[0])
        export.leaves[0].unlink()
        job = "`summary`, pytorch-10steps-a100"
        report(job, ours, "`nsys-ai diagnose`, with its export", [other], 50, agreed)
    trace = inputs.plain()
    ours, ranges = nsift("summary", trace), nsift("stats", trace, "--of", "nvtx-gpu", name="ranges")
    measure([ours, ranges], [], rounds)
    report_share("`summary`, 3 million events", ours, "`nsift stats --of nvtx-gpu`", ranges)


def events(rounds: int) -> None:
    for job, trace in (
        ("55,000 events", copy_of("nvtx-startend-marks-gh200")),
        ("3 million events", inputs.ranges(3_000_000)),
    ):
        ours, peer = nsift("events", trace, "-f", "jsonl"), exporter(trace, "json")
        measure([ours], [peer], rounds)
        report(
            f"`events -f jsonl`, {job}",
            ours,
            "`nsys export -t json`",
            [peer],
            10,
            agreement.event_times(ours.output, peer.leaves[0]),
        )
        peer.leaves[0].unlink()


def html_report(rounds: int) -> None:
    print("\n| Trace | `report` | Of `summary` plus `events` | Size | Usable after | Panning |")
    line(*["---"] * 6)
    page = WORK / "report.html"

    for name, trace, most_megabytes in (
        ("pytorch-10steps-a100", copy_of("pytorch-10steps-a100"), 8),
        ("3 million events", inputs.plain(), 25),
        ("10 million events", inputs.ranges(10_000_000), 25),
    ):
        ours = nsift("report", trace, "-o", page)
        parts = [nsift("summary", trace), nsift("events", trace)]
        measure([], [ours, *parts], rounds)
        share = ours.seconds / sum(part.seconds for part in parts)
        megabytes = page.stat().st_size / 1e6
        use = browsing.measure(page, rounds)
        line(
            name,
            f"{shown(ours.seconds)}, {ours.megabytes:.0f} MB",
            judged(f"{share:.1f} of their time", share <= 2),
            judged(f"{megabytes:.1f} MB", megabytes <= most_megabytes),
            judged(shown(use.seconds), use.seconds <= 2) if use else "no Chromium",
            judged(f"{use.frames:.0f} frames/s", use.frames >= 30) if use else "",
        )


def growth(rounds: int) -> None:
    print("\n| Job | Size | At that size | At ten times | Time grew |\n|---|---|---|---|---|")
    jobs: list[tuple[str, Callable[[int], Path], int, str]] = [
        ("metrics", inputs.launches, 1000, "launches"),
        ("roofline", inputs.launches, 1000, "launches"),
        ("metrics", inputs.samples, 4_000_000, "values"),
        ("stats --of nvtx", inputs.ranges, 3_000_000, "events"),
        ("events -f jsonl -o /dev/null", inputs.ranges, 3_000_000, "events"),
    ]
    for words, make, size, unit in jobs:
        pair = [nsift(*words.split(), make(count)) for count in (size, 10 * size)]
        measure(pair, [], min(rounds, 1))
        figures = [f"{shown(command.seconds)}, {command.megabytes:.0f} MB" for command in pair]
        line(
            f"`{words}`", f"{size:,} {unit}", *figures, f"{pair[1].seconds / pair[0].seconds:.1f}x"
        )


def questions(rounds: int) -> None:
    queries.run_queries(NSIFT, rounds)


def peak_memory(rounds: int) -> None:
    memory.run_memory(NSIFT, rounds)


def main() -> None:
    jobs = {
        job.__name__: job
        for job in (
            ncu_metrics,
            ncu_summary,
            ncu_source,
            sampled_metrics,
            nvtx_stats,
            kernel_stats,
            default_reports,
            run_summary,
            events,
            html_report,
            questions,
            peak_memory,
            growth,
        )
    }
    jobs["pytorch"] = lambda rounds: pytorch_traces.run_pytorch(NSIFT, rounds)
    jobs["loaded"] = lambda rounds: loaded.run_loaded(NSIFT, rounds)
    jobs["paths"] = lambda rounds: paths.run_paths(NSIFT, rounds)
    jobs["predictions"] = lambda rounds: predictions.run_predictions()
    jobs["viewer"] = lambda rounds: viewing.run_viewer(NSIFT, inputs.plain())
    usual = list(jobs)
    jobs["viewer-largest"] = lambda rounds: viewing.run_viewer(
        NSIFT, inputs.long_training(largest.EVENTS)
    )
    jobs["largest"] = lambda rounds: largest.run_largest(NSIFT)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=jobs, action="append", help="run this job; may repeat")
    parser.add_argument(
        "--rounds", type=int, default=3, help="runs of each peer; nsift gets five times as many"
    )
    options = parser.parse_args()
    if not CORPUS.exists():
        raise SystemExit(f"The corpus is not at {CORPUS}; set NSIFT_CORPUS.")
    WORK.mkdir(exist_ok=True)
    # No cache can be made below a file, and no run is to leave one for the next.
    os.environ["XDG_CACHE_HOME"] = os.devnull
    os.environ["PATH"] += f":{NSYS.parent}"  # for nsys-ai
    line("Job", "nsift", "Peer", "Its time and memory", "Ratio", "Target", "Values that agree")
    line(*["---"] * 7)
    for name in options.only or usual:
        jobs[name](options.rounds)


if __name__ == "__main__":
    main()
