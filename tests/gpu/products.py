"""Tensor-core kernels for ncu, each with one fault or, given any argument, with its fix.

    ncu --set full --profile-from-start off --nvtx -o products python3 products.py [fixed]

Each kernel runs in an NVTX range that names its case.
"""

import sys

import torch
import triton
import triton.language as tl
from torch.nn import functional

FIXED = len(sys.argv) > 1


@triton.jit
def product(
    a, b, c, n: tl.constexpr, rows: tl.constexpr, columns: tl.constexpr, band: tl.constexpr
):
    """Blocks go down a band of `band` tiles, and then on to the next column."""
    across = n // columns
    block = tl.program_id(0)
    y = (block // (band * across) * band + block % band) * rows + tl.arange(0, rows)
    x = block % (band * across) // band * columns + tl.arange(0, columns)
    k = tl.arange(0, 64)
    left, right = a + y[:, None] * n + k[None, :], b + k[:, None] * n + x[None, :]
    sums = tl.zeros((rows, columns), tl.float32)
    for _ in range(n // 64):
        sums = tl.dot(tl.load(left), tl.load(right), sums)
        left += 64
        right += 64 * n
    tl.store(c + y[:, None] * n + x[None, :], sums.to(tl.bfloat16))


def random(*shape, dtype=torch.bfloat16):
    return torch.randn(*shape, device="cuda", dtype=dtype)


def tiled(n=4096, rows=128, columns=256, band=8, stages=3, warps=8):
    a, b, c = random(n, n), random(n, n), random(n, n)
    launch = product[(n // rows * (n // columns),)]
    return lambda: launch(a, b, c, n, rows, columns, band, num_stages=stages, num_warps=warps)


def library(m, n, k, dtype=torch.bfloat16, tf32=False):
    a, b = random(m, k, dtype=dtype), random(n, k, dtype=dtype)

    def run():
        torch.backends.cuda.matmul.allow_tf32 = tf32
        functional.linear(a, b)

    return run


def call(function, *shapes, **options):
    inputs = [random(*shape) for shape in shapes]
    return lambda: function(*inputs, **options)


CASES = {
    "one_stage": tiled(stages=3 if FIXED else 1),
    "small_tiles": tiled() if FIXED else tiled(rows=64, columns=64, warps=4),
    "spilled_sums": tiled(warps=8 if FIXED else 4),
    "row_order": tiled(n=16384, band=8 if FIXED else 1),
    "few_tiles": tiled(n=1024, rows=64, columns=128, warps=4) if FIXED else tiled(n=1024),
    "odd_size": library(4096, 4096, 4096 if FIXED else 4095),
    "no_tf32": library(4096, 4096, 4096, torch.float32, tf32=FIXED),
}
if FIXED:  # the libraries' kernels, in which little is left to fix
    CASES["decode"] = library(8, 14336, 4096)
    CASES["attention"] = call(
        functional.scaled_dot_product_attention, *[(4, 32, 2048, 128)] * 3, is_causal=True
    )
    CASES["layer_norm"] = call(functional.layer_norm, (16384, 4096), normalized_shape=(4096,))
    CASES["softmax"] = call(functional.softmax, (2048, 32000), dim=-1)
    CASES["convolution"] = call(functional.conv2d, (32, 256, 56, 56), (256, 256, 3, 3), padding=1)

for case, run in CASES.items():
    run()  # compiles the kernel
    torch.cuda.synchronize()
    with torch.cuda.profiler.profile(), torch.cuda.nvtx.range(case):
        run()
        torch.cuda.synchronize()
