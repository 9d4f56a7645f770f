"""The roofline chart, read back as XML and as terminal text."""

import math
from xml.etree import ElementTree

import pytest
from support.kernels import kernel
from support.tools import EXAMPLE, corpus, on_terminal, run

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def plot(tmp_path):
    def plotter(*arguments):
        run("roofline", *arguments, "--plot", tmp_path / "chart.svg")
        return ElementTree.parse(tmp_path / "chart.svg").getroot()

    return plotter


def texts(chart):
    return [element.text for element in chart.iter(f"{SVG}text")]


def points(chart):
    return list(chart.find(f"{SVG}g[@class='points']"))


def test_points_lie_where_the_logarithmic_axes_say(plot):
    chart = plot(EXAMPLE)
    ticks = {e.text: e for e in chart.iter(f"{SVG}text") if e.get("text-anchor")}
    (gemm,) = [p for p in points(chart) if "gemm" in p[0].text and "DRAM" in p[0].text]
    left, right = (float(ticks[t].get("x")) for t in ("100", "1 k"))
    low, high = (float(ticks[t].get("y")) - 4 for t in ("1 T", "10 T"))
    flops = 2 * 2048**3
    assert float(gemm.get("cx")) == pytest.approx(
        left + (right - left) * math.log10(flops / (6 << 24) / 100), abs=0.3
    )
    assert float(gemm.get("cy")) == pytest.approx(
        low + (high - low) * math.log10(flops / 1.8e-3 / 1e12), abs=0.3
    )
    assert {"FP32 15.36 TFLOP/s", "DRAM 512 GB/s", "L2 1.536 TB/s", "30"} <= set(texts(chart))


def test_many_launches_keep_a_short_legend(plot, write):
    launches = [
        kernel(f"k{i % 40}()", 1e3 + i, {"f": 1e5 * (i + 1)}, 1e5, 2e5, 4e5) for i in range(127)
    ]
    chart = plot(write(launches))
    assert len(points(chart)) == 3 * 127
    assert "32 more, which took less time" in texts(chart)


def test_launches_without_work_are_counted_with_the_reason(plot, write):
    launches = [kernel("k()", 1e3, {"f": flops}, 1e5, 1e5, 1e5) for flops in (0, 0, 1e6)]
    assert "2 of 3 launches left out: 2 with no floating-point work." in texts(
        plot(write(launches))
    )


def test_overlaid_reports_that_count_traffic_differently_are_flagged(plot):
    old, new = (
        corpus("ncu/rtx3090_2022.4_roofline.ncu-rep"),
        corpus("ncu/h100_2025.1_hier_tensor_roofline.ncu-rep"),
    )
    assert "count L2 traffic differently" in " ".join(texts(plot(old, new)))
    assert "differently" not in " ".join(
        texts(plot(old, corpus("ncu/a100_2022.4_roofline.ncu-rep")))
    )


@pytest.mark.parametrize("columns", [40, 80, 200])
def test_the_terminal_chart_fits(columns):
    assert "\x1b[" in on_terminal("roofline", EXAMPLE, "--plot", "-", columns=columns)
    text = run("roofline", EXAMPLE, "--plot", "-", env={"COLUMNS": str(columns)}).out
    assert max(map(len, text.splitlines())) <= columns
    assert "●" in text and "synthetic_gemm" in text and "\x1b" not in text
