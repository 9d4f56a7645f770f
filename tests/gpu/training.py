"""Traces PyTorch programs with one fault each, before and after its fix.

    python3 tests/gpu/training.py FOLDER [CASE...]

It writes CASE.json.gz and CASE-fixed.json.gz, and adds each one's time for a step without the
profiler to steps.csv. Each case is a function that takes `fixed` and returns one step.
"""

import statistics
import sys
import time
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional
from torch.profiler import ProfilerActivity, profile, record_function, schedule

WORDS = 8192
STEPS = 6


def gelu_by_hand(x):
    return 0.5 * x * (1 + torch.tanh(0.79788456 * (x + 0.044715 * x * x * x)))


class Block(nn.Module):
    def __init__(self, width, activation):
        super().__init__()
        self.first_norm, self.second_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.activation = activation

    def forward(self, x):
        qkv = self.qkv(self.first_norm(x)).unflatten(-1, (3, -1, 64)).permute(2, 0, 3, 1, 4)
        seen = functional.scaled_dot_product_attention(*qkv, is_causal=True)
        x = x + self.mix(seen.transpose(1, 2).flatten(2))
        return x + self.down(self.activation(self.up(self.second_norm(x))))


class Trainer:
    """A small language model, with its optimizer and one batch."""

    def __init__(self, width=1024, batch=32, dtype=torch.bfloat16, act=functional.gelu, **adam):
        blocks = [Block(width, act) for _ in range(2)]
        self.model = nn.Sequential(nn.Embedding(WORDS, width), *blocks, nn.Linear(width, WORDS))
        self.model.to("cuda", dtype)
        self.optimizer = torch.optim.AdamW(self.model.parameters(), **(adam or {"fused": True}))
        self.words = torch.randint(WORDS, (batch, 1024), device="cuda")

    def learn(self):
        loss = functional.cross_entropy(self.model(self.words).flatten(0, 1), self.words.flatten())
        loss.backward()

    def update(self):
        self.optimizer.step()
        self.optimizer.zero_grad()

    def step(self):
        self.learn()
        self.update()


def fp32(fixed):
    torch.backends.cuda.matmul.allow_tf32 = fixed
    return Trainer(batch=8, dtype=torch.float32).step


def gelu(fixed):
    return Trainer(act=functional.gelu if fixed else gelu_by_hand).step


def adam(fixed):
    options = {"fused": True} if fixed else {"foreach": False}
    return Trainer(width=4096, batch=2, **options).step


def item(fixed):
    """The gradients' norms are logged one by one."""
    trainer = Trainer(batch=16)

    def step():
        trainer.learn()
        norms = (weights.grad.norm() for weights in trainer.model.parameters())
        trainer.norms = list(norms) if fixed else [norm.item() for norm in norms]
        trainer.update()

    return step


def empty_cache(fixed):
    trainer = Trainer()

    def step():
        trainer.step()
        if not fixed:
            torch.cuda.empty_cache()

    return step


def launches(fixed):
    """The model is so small that the GPU waits for launches, unless a CUDA graph replays them."""
    trainer = Trainer(width=128, batch=1, fused=True, capturable=True)
    if not fixed:
        return trainer.step
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            trainer.step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        trainer.step()
    return graph.replay


class SlowWords(torch.utils.data.Dataset):
    def __len__(self):
        return 1 << 20

    def __getitem__(self, index):
        time.sleep(0.001)  # stands for a read from a disk
        return torch.full((1024,), index % WORDS)


def loader(fixed):
    trainer = Trainer()
    workers = 6 if fixed else 0
    batches = iter(torch.utils.data.DataLoader(SlowWords(), 32, num_workers=workers))

    def step():
        trainer.words = next(batches).cuda()
        trainer.step()

    return step


def pageable(fixed):
    """Each step uploads 128 MB. The fix pins it, and leaves the copy on the step's stream."""
    trainer = Trainer()
    pictures = torch.rand(32 << 20, pin_memory=fixed)

    def step():
        pictures.to("cuda", non_blocking=True)
        trainer.step()

    return step


def overlap(fixed):
    """Each step uploads 256 MB of pinned memory. The fix gives the copy a stream of its own."""
    trainer = Trainer()
    pictures = torch.rand(64 << 20, pin_memory=True)
    uploaded = torch.empty_like(pictures, device="cuda")
    main = torch.cuda.current_stream()
    stream = torch.cuda.Stream() if fixed else main

    def step():
        stream.wait_stream(main)
        with torch.cuda.stream(stream):
            uploaded.copy_(pictures, non_blocking=True)
        trainer.step()
        main.wait_stream(stream)

    return step


def scalars(fixed):
    """200 numbers are uploaded one by one."""
    trainer = Trainer(batch=16)
    numbers = [float(number) for number in range(200)]

    def step():
        for piece in [numbers] if fixed else numbers:
            torch.tensor(piece, device="cuda")
        trainer.step()

    return step


def host_work(fixed):
    """The host computes for 8 ms after it has read the loss, and not while the GPU works."""
    trainer = Trainer()

    def metrics():
        with record_function("metrics"):
            until = time.perf_counter() + 0.008
            while time.perf_counter() < until:
                pass

    def step():
        trainer.step()
        if fixed:
            metrics()
        torch.cuda.synchronize()
        if not fixed:
            metrics()

    return step


def record(case, fixed, folder):
    name = case.__name__ + "-fixed" * fixed
    step = case(fixed)
    times = []
    for _ in range(6):
        torch.cuda.synchronize()
        start = time.perf_counter_ns()
        for _ in range(STEPS):
            step()
        torch.cuda.synchronize()
        times.append((time.perf_counter_ns() - start) // STEPS)
    with (folder / "steps.csv").open("a") as table:
        print(name, statistics.median(times[1:]), sep=",", file=table)
    with profile(
        activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA],
        schedule=schedule(wait=0, warmup=2, active=STEPS, repeat=1),
        record_shapes=True,
    ) as profiler:
        for _ in range(2 + STEPS):
            step()
            profiler.step()
    profiler.export_chrome_trace(str(folder / f"{name}.json.gz"))


CASES = [
    fp32,
    gelu,
    adam,
    item,
    empty_cache,
    launches,
    loader,
    pageable,
    overlap,
    scalars,
    host_work,
]

if __name__ == "__main__":
    for case in CASES:
        if case.__name__ in sys.argv[2:] or not sys.argv[2:]:
            record(case, False, Path(sys.argv[1]))
            record(case, True, Path(sys.argv[1]))
