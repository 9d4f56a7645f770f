"""GPU metrics of real traces, against plain SQL on their exports."""

import sqlite3

import pytest
from support.tools import read_csv, run

H100 = "nsys/gpumetrics-h100-nvlink-nvtx.nsys-rep"


def test_each_sample_is_a_row_with_a_named_column_for_each_metric(export):
    database = sqlite3.connect(export(H100))
    fields = database.execute(
        "SELECT metricName, size FROM TARGET_INFO_GPU_METRICS m JOIN GENERIC_EVENT_TYPE_FIELDS f "
        "ON f.typeId = m.typeId AND fieldIdx = metricId ORDER BY metricId"
    ).fetchall()
    expected = {}
    for time, metric, value in database.execute(
        "SELECT timestamp, metricId, value FROM GPU_METRICS"
    ):
        expected.setdefault(time, [None] * len(fields))[metric] = str(
            value % 256 ** fields[metric][1]
        )
    header, *lines = run("metrics", export(H100)).out.splitlines()
    assert header.split(",") == [
        "time_ns",
        "source",
        *(name.replace("[MHz]", "[Hz]") for name, _ in fields),
    ]
    assert lines == [",".join([str(time), "gpu0", *expected[time]]) for time in sorted(expected)]


@pytest.mark.parametrize("version", ["2022.4", "2024.1"])
def test_old_exports_give_the_same_table_as_a_new_one(export, version):
    old = read_csv(
        run("metrics", export(f"nsys-sqlite/gpumetrics-rtx3090-2022.nsys{version}.sqlite.zst")).out
    )
    assert old[0]["GPC Clock Frequency"] == "2330513255"
    assert old == read_csv(run("metrics", export("nsys/gpumetrics-rtx3090-2022.nsys-rep")).out)
