import pytest
from support.ncu_writer import Launch
from support.nsys_export import Export
from support.tools import EXAMPLE, one, rows, run

TIME, BYTES = "gpu__time_duration.sum", "dram__bytes.sum"


def launches(**kernels):
    return [
        Launch(name, {TIME: float(ns), BYTES: 2.0 * ns})
        for name, times in kernels.items()
        for ns in times
    ]


@pytest.fixture
def pair(write):
    return write(launches(a=[100, 300], b=[50], gone=[7])), write(
        launches(b=[40], a=[210] * 3, fresh=[9])
    )


def test_kernels_are_matched_by_name(pair):
    table = rows("diff", *pair, "-m", BYTES)
    assert [(row["kernel"], row["status"], row["total_change_ns"]) for row in table] == [
        ("a", "both", 230),
        ("fresh", "new", 9),
        ("gone", "vanished", -7),
        ("b", "both", -10),
    ]
    a = one(table, kernel="a")
    assert [
        a[key] for key in ("count_before", "count_after", "before_ns", "after_ns", "change_pct")
    ] == [2, 3, 200, 210, 5]
    assert [a[f"{BYTES}:{key}"] for key in ("before", "after", "change_pct")] == [400, 420, 5]
    fresh = one(table, kernel="fresh")
    assert fresh["before_ns"] is None and fresh["change_pct"] is None


def test_the_gate(pair, write, tmp_path):
    run("diff", *pair, "--fail-above", "5%")
    done = run(
        "diff", *pair, "--fail-above", "4.9%", "-o", tmp_path / "out.csv", "--limit", "0", status=4
    )
    assert "a +5%" in done.err and (tmp_path / "out.csv").exists()
    run("diff", *pair, "--fail-above", "1", "--kernel", "^b")
    untimed = write([Launch("a", {BYTES: 1.0})])
    assert "nothing to judge" in run("diff", pair[0], untimed, "--fail-above", "5%", status=1).err
    run("diff", pair[0], write("junk"), "--fail-above", "5%", status=1)


def test_traces_with_their_sampled_metrics(save):
    def trace(end, busy):
        export = Export().kernel("k", 0, end).kernel("k", 0, 10, device=1)
        export.samples({"Busy [%]": 1}, dict.fromkeys(range(0, 60, 10), [busy]))
        return save(export.samples({"Busy [%]": 1}, dict.fromkeys(range(0, 60, 10), [10]), gpu=1))

    before = trace(10, 30)
    (row,) = rows("diff", before, trace(30, 50), "-m", "Busy")
    assert (row["before_ns"], row["after_ns"], row["change_pct"]) == (10, 20, 100)
    assert (row["Busy [%]:before"], row["Busy [%]:after"]) == (20, (30 * 50 + 10 * 10) / 40)
    assert "different profilers" in run("diff", before, EXAMPLE, status=2).err
    assert "two reports" in run("diff", before, status=2).err
