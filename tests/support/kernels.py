"""Made-up kernels on a made-up GPU, with counters that agree with each other.

`python3 -m support.kernels FILE`, run in tests/, writes the bundled example.
"""

from __future__ import annotations

import sys
from pathlib import Path

from .ncu_writer import Device, Launch, chart_section, nvtx_state, product, report, shown

CLOCK = 1.5e9
SMS = 40
FMA_PER_CYCLE = {"d": 2 * SMS, "f": 128 * SMS}
PEAK_BYTES = {"dram": 512e9, "l2": 1536e9, "l1": 128 * SMS * CLOCK}
SM_CLOCK = "sm__cycles_elapsed.avg.per_second"
ORIN_NX = Device("Orin", 87, 16_400_000_000)


def instruction(name: str, unit: str = "smsp") -> str:
    return f"{unit}__sass_thread_inst_executed_op_{name}_pred_on"


def overview_chart() -> dict:
    marks, definitions = [], {}
    for p, label in ("f", "Single"), ("d", "Double"):
        peak, fused = f"derived__sm__op_{p}fma_x2", f"derived__smsp__op_{p}fma_x2"
        definitions[peak] = instruction(f"{p}fma", "sm") + ".sum.peak_sustained * 2"
        definitions[fused] = instruction(f"{p}fma") + ".sum.per_cycle_elapsed * 2"
        terms = [instruction(p + op) + ".sum.per_cycle_elapsed" for op in ("add", "mul")]
        marks.append(
            (
                label,
                product([peak], SM_CLOCK),
                product(["dram__bytes.sum.peak_sustained"], "dram__cycles_elapsed.avg.per_second"),
                product([*terms, fused], "smsp__cycles_elapsed.avg.per_second"),
                {2: shown("dram__bytes.sum.per_second")},
            )
        )
    return chart_section(marks, definitions)


def kernel(
    name: str, ns: float, flops: dict[str, float], dram: float, l2: float, l1: float, **more
):
    """What `ncu --set full` would store. `flops` has the keys "f" and "d"; all are FMAs."""
    seconds = ns / 1e9
    cycles = CLOCK * seconds
    metrics: dict[str, object] = {
        "gpu__time_duration.sum": float(ns),
        "sm__cycles_elapsed.avg": cycles,
        SM_CLOCK: CLOCK,
        "smsp__cycles_elapsed.avg.per_second": CLOCK,
        "dram__cycles_elapsed.avg.per_second": 8e9,
        "dram__bytes.sum.peak_sustained": PEAK_BYTES["dram"] / 8e9,
        "dram__bytes.sum.per_second": dram / seconds,
    }
    caches = ("lts__t_sectors", l2, 32, "l2"), ("l1tex__lsu_writeback_active_mem_lg", l1, 128, "l1")
    for counter, traffic, size, level in caches:
        metrics[f"{counter}.sum"] = traffic / size
        share = 100 * traffic / seconds / PEAK_BYTES[level]
        metrics[f"{counter}.sum.pct_of_peak_sustained_elapsed"] = share
    for p, peak in FMA_PER_CYCLE.items():
        fused = flops.get(p, 0) / 2 / cycles
        metrics[instruction(f"{p}fma", "sm") + ".sum.peak_sustained"] = float(peak)
        metrics[f"derived__sm__op_{p}fma_x2"] = 2.0 * peak
        metrics[f"derived__smsp__op_{p}fma_x2"] = 2 * fused
        for op, per_cycle in ("add", 0.0), ("mul", 0.0), ("fma", fused):
            metrics[instruction(p + op) + ".sum.per_cycle_elapsed"] = per_cycle
    return Launch(name, metrics, [overview_chart()], **more)


def example() -> bytes:
    n = 1 << 24
    gemm = 2.0 * 2048**3
    launches = [
        kernel(
            "synthetic_saxpy(int, float, float *, float *)",
            440e3,
            {"f": 2 * n},
            12 * n,
            12 * n,
            8 * n,
        ),
        kernel(
            "synthetic_stencil(const double *, double *)",
            1250e3,
            {"d": 10 * n},
            16 * n,
            32 * n,
            56 * n,
        ),
        kernel(
            "synthetic_gemm(const float *, const float *, float *)",
            1800e3,
            {"f": gemm},
            6 * n,
            64 * n,
            256 * n,
        ),
    ]
    for launch in launches:
        launch.nvtx = nvtx_state(["step"])
    return report(launches, command="synthetic data: written by nsift's tests, measured on no GPU")


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(example())
