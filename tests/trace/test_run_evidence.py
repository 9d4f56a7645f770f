"""Lost records, loops and phases: real traces whose right answers are known, and constructed ones
from which records are dropped."""

import random

import pytest
from pytest import approx
from support.runs import Run, totals
from support.tools import corpus, judged, one, rows, run

MS = 10**6


def real(name):
    return corpus(f"nsys/{name[7:]}.nsys-rep") if ":" in name else judged(f"runs/{name}.zst")


def case(name):
    return corpus(f"../cases/{name}")


def summary(path):
    return rows("summary", path, status=(0, 3))


def named(table, topic):
    return [row["name"] for row in table if row["topic"] == topic]


@pytest.mark.parametrize(
    "name, words",
    [
        ("vllm-kernels-lost.nsys-rep", "13,393"),
        ("driver-too-new.nsys-rep", "2,085"),
        ("copies-without-records.nsys-rep", "no GPU record"),
        ("corpus:gpumetrics-2x4090", "may not have started"),
    ],
)
def test_a_trace_without_its_records_gets_no_verdict(name, words):
    table = summary(real(name))
    assert set(named(table, "verdict")) == {"unknown"} and not named(table, "finding")
    assert words in one(table, topic="verdict")["text"]


@pytest.mark.parametrize(
    "name, steps, median_ms",
    [
        ("fsdp-before.sqlite", None, 16.8),
        ("fsdp-after.sqlite", 15, 19.3),
        ("tensorrt-enqueue.nsys-rep", 137, 101),
        ("weather-sync.qdrep", 154, None),
        ("pytorch-5turns-windows.nsys-rep", 5, None),
        ("corpus:pytorch-10steps-a100", 10, 182),
    ],
)
def test_the_steps_are_those_that_a_person_finds(name, steps, median_ms):
    table = summary(real(name))
    assert steps in (None, one(table, name="steps")["value"])
    assert median_ms in (None, approx(one(table, name="step_median")["value"] / MS, rel=0.03))


def test_a_slower_step_fails_the_gate():
    pair = real("fsdp-before.sqlite"), real("fsdp-after.sqlite")
    run("diff", *pair, "--fail-above", "5%", "--gate", "step", status=4)


def test_eager_steps_and_a_graphs_are_two_loops_and_nothing_is_lost():
    path = real("eager-then-graph-gb200.nsys-rep")
    steps = [row["steps"] for row in rows("stats", path, "--of", "phases") if row["steps"]]
    assert sum(steps) == 50 and steps[-1] in (24, 25)
    assert "lost_launches" not in named(summary(path), "fact")


def test_a_training_step_has_its_parts_and_findings():
    table = summary(real("corpus:pytorch-10steps-a100"))
    assert one(table, name="step_part", text="backward")["value"] > 50
    assert named(table, "finding")[:2] == ["no_tensor_cores", "unfused_optimizer"]


def test_what_happens_once_is_not_judged():
    assert named(summary(real("corpus:gpumetrics-rtx3090-overflow")), "verdict") == ["gpu_bound"]
    after = one(summary(real("corpus:memory-usage-a100")), name="after_work")
    assert after["value"] == approx(9e9, rel=0.05)


def test_nothing_is_advised_that_the_program_does():
    assert "unified_memory" not in named(summary(real("um-prefetched.nsys-rep")), "finding")
    assert "unified_memory" in named(summary(real("corpus:um-migrations-rtx3070")), "finding")
    page = run("summary", case("already-in-a-graph.sqlite.zst")).out
    assert "from a graph already" in page and "capture the loop" not in page


def test_lost_kernels_are_not_idle_time():
    assert "100 " in run("stats", case("launches-without-kernels.sqlite"), status=(0, 1, 3)).err
    table = summary(case("kernels-lost-midway.sqlite"))
    assert named(table, "verdict") == ["gpu_bound"]
    assert one(table, name="lost_launches")["value"] == 60


def test_replayed_kernels_belong_to_the_ranges_of_launch_and_capture():
    found = totals(case("graph-correlation-zero.sqlite"), "--nvtx", "decode")
    assert sum(found.values()) == 9_100_000
    by_range = rows("stats", case("ranges-at-capture.sqlite"), "--by", "nvtx")
    for name, time in [("attention", 3 * MS), ("mlp", 1.5 * MS)]:
        assert sum(row["total_ns"] for row in by_range if row["nvtx"] == name) == time


CATEGORIES = {
    "flashinfer::BatchDecodeWithPagedKVCacheKernel<1, 2>": "attention",
    "flash_fwd_splitkv_kernel": "attention",
    "marlin::Marlin<half, 256>": "gemm",
    "fused_moe_kernel": "gemm",
    "nvjet_tst_128x128_64x6_2x1_v_bz_TNT": "gemm",
    "trt_volta_scudnn_128x64_relu_interior_nn_v1": "convolution",
    "deep_ep::intranode::dispatch<8, 768>": "communication",
    "vllm::cross_device_reduce_1stage<half, 2>": "communication",
    "triton_poi_fused_all_reduce_mul_3": "elementwise",
    "vllm::fused_add_rms_norm_kernel<half, 8>": "normalization",
    "convert_resorts": "other",
}


def test_categories_of_todays_libraries(save):
    trace = Run()
    for at, name in enumerate(CATEGORIES, 1):
        trace.launch(name, at * 100, at * 100 + 10, at * 100 + 20)
    found = totals(save(trace), "--by", "category", value="category")
    assert found == {f"{name}()": category for name, category in CATEGORIES.items()}


def busy_loop(lost=range(0), start_up=0):
    """200 steps that keep the GPU 99% busy, after a copy and `start_up` ns of host work."""
    trace = Run().launch("memcpy", 10, 20, 1000, bytes=10**8)
    for step in range(200):
        at = start_up + (step + 1) * MS
        for name, start in [("a", at), ("b", at + MS // 2)]:
            if step in lost:
                trace.calls[10] += 1
                trace.call("cudaLaunchKernel_v7000", start - 9000, start - 8000, trace.calls[10])
            else:
                trace.launch(name, start - 9000, start, start + MS // 2 - 5000)
    return trace.call("cudaDeviceSynchronize_v3020", at + MS // 2, at + MS, 9999)


@pytest.mark.parametrize("seed", range(6))
def test_losses_and_start_up_bring_no_finding(save, seed):
    draw = random.Random(seed)
    first = draw.randrange(20, 100)
    lost = range(first, first + draw.randrange(1, 80)) if seed % 3 else range(0)
    path = save(busy_loop(lost, draw.choice([0, 500 * MS, 9000 * MS])))
    table = summary(path)
    assert named(table, "verdict") == ["gpu_bound"] and not named(table, "finding")
    assert one(table, name="step_median")["value"] == approx(MS, rel=0.01)
    run("diff", path, path, "--fail-above", "5%", status=1 if lost else 0)


def test_phases_follow_each_other_and_the_breakdown_adds_up():
    path = real("corpus:pytorch-10steps-a100")
    phases = rows("stats", path, "--of", "phases")
    assert [row["end_ns"] for row in phases[:-1]] == [row["start_ns"] for row in phases[1:]]
    loop = one(phases, kind="loop")
    top = [row for row in rows("stats", path, "--of", "breakdown") if row["depth"] == 0]
    mean = (loop["end_ns"] - loop["start_ns"]) / loop["steps"]
    assert sum(row["per_step_ns"] for row in top) == approx(mean, rel=1e-3)


def test_a_hole_in_the_records_is_no_stalled_step():
    page = run("summary", corpus("../cases/kernels-lost-midway.sqlite"), "-f", "text").out
    assert "Records are missing" in page and "stalled" not in page and "Outliers" not in page


def loop_steps(path):
    """Of each loop, with its warm-up."""
    counts, warm_up = [], 0
    for row in rows("stats", path, "--of", "phases"):
        if row["kind"] == "loop":
            counts.append(row["steps"] + warm_up)
        warm_up = row["steps"] if row["kind"] == "warm_up" else 0
    return counts


def test_loops_that_share_a_kernel_are_told_apart():
    # 10 large transforms and then 1,000 small ones; 101 turns with a copy, and 100 without.
    assert loop_steps(real("corpus:gpumetrics-t1000-cufft-mempool")) == [10, 1000]
    path = real("corpus:um-gpufaults-gh200")
    assert loop_steps(path) == [101, 100]
    # Each copy blocks the host, so without them the run would gain all of their time.
    copies = totals(path, "--of", "memory")
    stake = one(summary(path), name="pageable_copies")["stake_ns"]
    assert stake == approx(max(copies.values()), rel=0.01)


def paced_loop(waits, polls=False):
    """Each 700 us kernel is followed by 300 us in which the GPU is idle."""
    trace = Run()
    for step in range(1, 101):
        at = step * MS
        trace.launch("k", at, at + 5000, at + 705_000)
        trace.calls[10] += 1
        if waits:
            trace.call("cudaDeviceSynchronize_v3020", at + 6000, at + 706_000, trace.calls[10])
        if polls:
            trace.call("cudaStreamQuery_v3020", at + 705_000, at + 706_000, trace.calls[10])
    return trace.call("cudaDeviceSynchronize_v3020", at + 710_000, at + 711_000, 9999)


def test_a_gpu_that_only_keeps_up_with_its_host_is_not_the_limit(save):
    assert named(summary(save(paced_loop(waits=False))), "verdict") == ["host_bound"]
    assert named(summary(save(paced_loop(waits=True))), "verdict") == ["gpu_bound"]
    assert named(summary(save(paced_loop(waits=False, polls=True))), "verdict") == ["gpu_bound"]


def finding(path, name):
    return one(summary(path), name=name, topic="finding")


def test_a_few_stalled_copies_are_told_from_slow_ones():
    path = real("corpus:um-gpufaults-gh200")
    times = [row["duration_ns"] for row in rows("events", path, "--name", "Memcpy HtoD")]
    stalled = sum(time > 20 * min(times) for time in times)
    assert f"is in {stalled} that take over 20 times" in finding(path, "pageable_copies")["text"]


def test_a_host_that_sleeps_is_not_told_to_work_faster():
    """The program waits for a camera's frames."""
    path = real("corpus:jetson-orin-cuda")
    starved = finding(path, "host_starved")
    assert "off the CPU" in starved["evidence"] and "make that host work" not in starved["advice"]
    assert "queued_work" not in named(summary(path), "finding")


def test_a_kernel_that_waits_for_pages_is_not_the_limit():
    table = summary(real("corpus:gpuid-differs-from-cudaid-8x4090"))
    assert named(table, "verdict") == ["copy_bound"]
    assert not any("ncu --set" in (row["command"] or "") for row in table)


def test_one_rank_alone_cannot_tell_waiting_from_transfer():
    pair = [real(f"nccl-2nodes-rank{rank}.nsys-rep") for rank in (0, 4)]
    assert "traces of all ranks" in finding(pair[0], "exposed_communication")["advice"]
    assert "traces of all ranks" not in run("summary", *pair).out


def test_one_collective_does_not_prove_a_rank_slow():
    pair = [real(f"nccl-2nodes-rank{rank}.nsys-rep") for rank in (0, 4)]
    found = one(rows("summary", *pair), topic="finding", name="straggler")
    assert "started later" in found["evidence"] and "even out" not in found["advice"]


def test_copies_that_go_one_way_are_not_told_to_overlap_both():
    """The first trace copies 18 bytes to the host, and the second 134 MB each way."""
    one_way = corpus("nsys-sqlite/multigpu-h100-trimmed-2026.2.orig.sqlite.zst")
    assert "directions" not in finding(one_way, "exposed_copies")["advice"]
    assert "directions" in finding(real("um-prefetched.nsys-rep"), "exposed_copies")["advice"]


def test_with_stack_is_not_blamed_for_a_loader_or_for_gaps_in_queued_work():
    verdict = one(summary(corpus("../pytorch/resnet50-2021-v100.json.gz")), topic="verdict")
    assert "data loader" in verdict["text"] and "with_stack" not in verdict["text"]
    queued = finding(corpus("../pytorch/qwen-h100.json.gz"), "launch_bound")
    assert "with_stack" not in queued["evidence"]


def test_a_step_that_outlasts_the_recording_is_no_ending():
    assert "after_work" not in named(summary(corpus("../pytorch/triton-a100.json.gz")), "fact")


def test_the_page_of_eight_ranks_fits():
    page = run("summary", corpus("../pytorch/dlrm-8ranks"), "-f", "text").out
    assert len(page.splitlines()) <= 60 and "\nHost-bound: 8 of 8 GPUs." in page


def test_ranks_that_compute_equally_much_are_not_told_to_even_that_out():
    advice = finding(real("fsdp-after.sqlite"), "exposed_communication")["advice"]
    assert "even out" not in advice and "stalls of its host" in advice


def test_not_waiting_gains_no_more_than_the_waits_and_the_gpus_work(save):
    """Each step has 10 us on the GPU, 1 us more in the wait, and 489 us of host code."""
    trace = Run()
    for step in range(1, 102):
        at = step * 500_000
        trace.launch("k", at - 2, at, at + 10_000)
        trace.calls[10] += 1
        trace.call("cudaDeviceSynchronize_v3020", at, at + 11_000, trace.calls[10])
    assert finding(save(trace), "synchronization")["stake_ns"] == approx(100 * 11_000, rel=0.02)


def test_copies_cannot_hide_behind_kernels_that_hardly_run():
    assert "move less" in finding(real("um-prefetched.nsys-rep"), "exposed_copies")["advice"]


def test_the_verdict_tells_of_stalls_in_any_loop():
    verdict = one(summary(real("corpus:um-gpufaults-gh200")), topic="verdict")
    assert "But 8 stalled steps hold" in verdict["text"]


def stepped(lengths):
    """A range and a kernel for each step, of those lengths in ms."""
    trace, at = Run(), MS
    for length in lengths:
        trace.range("step", at, at + length * MS - 1000)
        trace.launch("k", at + 1000, at + 5000, at + length * MS - 2000)
        at += length * MS
    return trace


@pytest.mark.parametrize("period", [2, 3, 8])
def test_steps_that_are_slow_at_a_fixed_distance_are_told_with_the_mean(save, period):
    table = summary(save(stepped(([10] * (period - 1) + [16]) * 6 + [10])))
    slow = one(table, name="slow_step")
    assert (slow["value"], slow["text"]) == (16 * MS, f"one step in {period}")
    assert one(table, name="step_mean")["value"] == approx((10 + 6 / period) * MS)


def test_slow_steps_at_random_have_no_rhythm(save):
    rng = random.Random(1)
    table = summary(save(stepped([10] + [rng.choice([10, 10, 10, 16]) for _ in range(60)])))
    assert "step_median" in named(table, "fact") and "slow_step" not in named(table, "fact")


def test_an_openacc_program_gets_its_own_advice_and_the_cause_of_its_idle_ending():
    """After its last step, the program writes a NetCDF file."""
    path = real("weather-sync.qdrep")
    advice = finding(path, "synchronization")["advice"]
    assert "async" in advice and "PyTorch" not in advice
    assert "ncmpii_in_swapn" in one(summary(path), name="start_up")["text"]


def test_catching_up_with_the_host_is_no_gain(save):
    """The host takes 0.6 ms for a step and the GPU 1 ms, half of it in communication. Without that,
    the host sets the pace, although the GPU first has 50 ms of earlier work to do."""
    trace = Run().launch("earlier", 0, 10, 50 * MS)
    for step in range(100):
        at, start = 1000 + step * 600_000, (50 + step) * MS
        trace.range(f"step {step}", at, at + 600_000)
        trace.launch("gemm", at + 1, start, start + 500_000)
        trace.launch("ncclDevKernel_AllReduce", at + 599_000, start + 500_000, start + MS)
    path = save(trace)
    assert finding(path, "exposed_communication")["value"] == approx(40, abs=1)
    predicted = rows("what-if", path, "--scale", "category:communication=0")
    assert one(predicted, name="step")["after_ns"] == approx(600_000)


def test_a_prefetch_that_blocks_returns_sooner_without_its_migrations():
    path = real("um-prefetched.nsys-rep")
    copies = sum(totals(path, "--of", "memory").values())
    assert finding(path, "exposed_copies")["stake_ns"] == approx(copies, rel=0.05)


def test_other_work_after_a_loop_is_no_slow_step():
    """A transformer's 33rd turn runs on into the 27 ms product of its last layer."""
    steps = rows("stats", real("corpus:gpumetrics-rtx3090-overflow"), "--of", "steps")
    assert max(step["wall_ns"] for step in steps[1:]) < 10 * MS


def epochs(step_ms):
    """Each has 10 steps of training, whose first waits 20 ms for the host, and 5 of testing."""
    trace, at = Run(), 0
    for length in step_ms:
        for name, wait, time in (
            [("train_step", 20, length)]
            + 9 * [("train_step", 0, length)]
            + 5 * [("test_step", 0, 1)]
        ):
            start, end = at + wait * MS + 100, at + (wait + time) * MS
            trace.range(name, at, end).launch(f"{name}_kernel", start - 50, start, end - 10)
            at = end
    return trace


def test_epochs_are_stretches_of_one_loop(save):
    table = summary(save(epochs([4, 4, 4, 4])))
    assert one(table, name="steps")["value"] == 40
    assert one(table, name="other_loop")["text"].startswith("20 steps")
    assert one(table, name="host_starved")["stake_ns"] == approx(3 * 20 * MS, rel=0.01)


def test_stretches_that_differ_are_loops_of_their_own(save):
    assert one(summary(save(epochs([4, 8]))), name="steps")["value"] == 10


def test_late_launches_after_a_wait_in_each_step_are_put_down_to_the_wait(save):
    """A step is 20 kernels of 10 us, launched 50 us apart, and one of 2 ms that the host waits for.
    Without the wait the host would launch the short ones meanwhile, and the GPU would set the pace.
    """
    trace, step = Run(), 3_010_000
    for at in range(0, 50 * step, step):
        trace.range("step", at, at + step)
        for launch in range(at, at + MS, 50_000):
            trace.launch("short", launch + 10, launch + 3000, launch + 13_000)
        trace.launch("long", at + MS, at + MS + 3000, at + 3 * MS + 3000)
        trace.calls[10] += 1
        trace.call("cudaStreamSynchronize_v3020", at + MS + 10, at + step - 10, trace.calls[10])
    table = summary(save(trace))
    assert named(table, "finding") == ["synchronization"]
    assert one(table, name="synchronization")["value"] == approx(100 * 0.81 / 3.01, abs=2)


def test_a_scalar_that_is_uploaded_in_each_step_is_found():
    """Each rank's one cudaStreamSynchronize of a step follows a copy of 8 bytes in aten::to."""
    assert "aten::to" in finding(real("fsdp-after.sqlite"), "synchronization")["evidence"]


def test_pythons_time_between_operators_is_for_a_graph_to_remove():
    """1,281 of its gaps are over 100 us, with a median of 188 us. The longest recur around the
    broadcast of DDP's buffers."""
    table = summary(corpus("../pytorch/ddp-nccl-args-a100.json.gz"))
    assert named(table, "finding")[:2] == ["launch_bound", "host_starved"]
    assert "flatten_dense_tensors" in one(table, name="host_starved")["evidence"]


def test_work_of_earlier_steps_is_not_called_start_up_alone():
    """509 of its 1,707 pieces of GPU work have no call."""
    once = one(summary(corpus("../pytorch/qwen-h100.json.gz")), name="start_up")
    assert "launched before the recording" in once["text"]
