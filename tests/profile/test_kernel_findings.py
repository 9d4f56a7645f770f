"""The findings on tuned and tensor-core kernels: real reports whose next versions are known, and
bounds that hold for any counters."""

import random
import re

import pytest
from pytest import approx
from support.kernel_counters import ELAPSED, POSSIBLE, STALL, WAVES, kernel
from support.ncu_writer import Device, Instanced
from support.tools import CORPUS, corpus, corpus_names, judged, one, rows

TENSOR = "sm__pipe_tensor_cycles_active" + ELAPSED
FMA = "sm__pipe_fma_cycles_active" + ELAPSED
MIX = "sass__inst_executed_per_opcode"
JUDGED = [f"../judged/kernels/{path.name}" for path in sorted(CORPUS.glob("../judged/kernels/*"))]


def report_of(name):
    return (
        corpus(f"ncu/{name[7:]}.ncu-rep") if ":" in name else judged(f"kernels/{name}.ncu-rep.zst")
    )


def summary(name, *options):
    return rows("summary", report_of(name), "--top", "1", *options)


def findings(table):
    return [row for row in table if row["topic"] == "finding"]


def names(table):
    return [row["name"] for row in findings(table)]


# A report, what its author did next, the report after that, and what must not be said.
NEXT_STEPS = [
    ("h100_gemm_pipeline", "epilogue_loads", None, "low_occupancy uneven_warps stall_barrier"),
    ("h100_gemm_wgmma_spills", "epilogue_loads", None, "low_occupancy stall_long_scoreboard"),
    ("h100_sgemm_shared_tiles", "low_reuse", "h100_sgemm_register_tiles", "busiest_unit"),
    ("h100_sgemm_register_tiles", "low_reuse", "h100_sgemm_warp_tiles", "busiest_unit"),
    ("a100_spills_before", "local_memory", None, "low_occupancy"),
    ("a100_alignment_before", "misaligned_access", "a100_alignment_after",
     "uncoalesced_access bank_conflicts"),
    ("a100_tile_order_before", "tile_order", None, "low_occupancy"),
    ("corpus:a100_2023.3_inlined_conflicts", "synchronous_loads", None, "low_occupancy"),
    ("t4_strided", "uncoalesced_access", "corpus:t4_2024.2_full_pmsampling", "low_reuse"),
    ("gb200_full", "small_grid", None, "low_occupancy"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "step", "after", "wrong"), NEXT_STEPS)
def test_the_authors_next_step_is_among_the_first_two(name, step, after, wrong):
    table = summary(name)
    assert step in names(table)[:2] and not set(wrong.split()) & set(names(table))
    if after:
        before, later = (one(t, name="duration")["value"] for t in (table, summary(after)))
        assert 0 < before - later <= one(table, topic="finding", name=step)["stake_ns"]


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("h100_gemm_reference", "uncoalesced_access stall_barrier low_occupancy"),
        ("h100_sgemm_warp_tiles", "low_occupancy"),
        ("a100_tile_order_after", "low_occupancy tile_order unfused_math"),
        ("a100_spills_after", "local_memory low_occupancy"),
        ("a100_alignment_after", "misaligned_access low_occupancy"),
    ],
)
def test_tuned_kernels_are_not_sent_the_wrong_way(name, wrong):
    assert not set(wrong.split()) & set(names(summary(name)))


def test_a_hopper_pipeline_has_its_facts_its_waits_and_its_own_lines():
    table = summary("h100_gemm_pipeline", "--launch", "0")
    facts = {row["name"]: row for row in table if row["topic"] == "fact"}
    assert facts["tensor_active"]["value"] == approx(45.01, abs=0.01)
    assert facts["flops_per_s"]["value"] == approx(2 * 8192**3 / 3156352e-9)
    assert facts["dram_bandwidth"]["value"] == approx(7_190_661_120 / 3156352e-9)
    assert facts["registers"]["value"] == 154 and facts["shared_memory"]["value"] > 196_000
    limit = facts["occupancy_limit"]
    assert (limit["value"], limit["text"]) == (1, "registers and shared memory")
    assert "FP32)" not in facts["roof"]["text"].replace("BF16→FP32", "")
    wait = one(table, name="stall_gmma")
    assert wait["file"].endswith("profiling_main.cu") and wait["line"] == 108
    assert "(WARPGROUP)" in wait["evidence"] and "__syncthreads" not in str(table)
    assert wait["text"] == f"{wait['title']}\n{wait['evidence']}\nTry: {wait['advice']}"
    assert wait["kernel"] == rows("stats", report_of("h100_gemm_pipeline"))[0]["name"]


@pytest.mark.parametrize("name", ["h100_gemm_pipeline", "corpus:a100_2021.2_relocated_lines"])
def test_lines_are_the_users_own(name):
    def files(*arguments):
        return {row["file"] for row in rows(*arguments, report_of(name)) if row["file"]}

    in_headers = {path for path in files("source", "--inline", "self") if "/include/" in path}
    assert in_headers and files("summary") and not in_headers & files("summary")
    assert len(in_headers & files("source")) < len(in_headers) / 2


def test_fp64_on_tensor_cores_is_seen():
    table = summary("corpus:a100_2021.2_relocated_lines")
    assert one(table, name="tensor_active")["value"] == approx(1.98, abs=0.01)
    assert "TC FP64" in one(table, name="roof")["text"]


def test_a_full_load_store_pipe_is_a_limit_of_memory():
    table = summary("corpus:rtx3090_2022.4_roofline", "--launch", "1")
    verdict = one(table, topic="verdict")
    assert verdict["name"] == "memory" and "number of memory instructions" in verdict["text"]
    assert names(table) == ["low_reuse"]


def test_a_grid_that_is_far_too_large_is_the_cause_and_not_its_divisions():
    table = rows("summary", report_of("corpus:h100_2023.2_roofline"), "--top", "3")
    assert names(table) == ["idle_warps"] * 3  # the third stores under a predicate


def test_busy_dram_that_no_warp_waits_for_is_not_the_limit():
    """With a tenth of the DRAM traffic, the next version took as many cycles."""
    cycles = "gpc__cycles_elapsed.max"
    before, after = (
        max(row[cycles] for row in rows("metrics", report_of(name), "-m", cycles))
        for name in ("a100_tile_order_before", "a100_tile_order_after")
    )
    assert after == approx(before, rel=0.01)
    table = summary("a100_tile_order_before")
    assert one(table, topic="verdict")["name"] == "latency"
    assert one(table, name="tile_order")["stake_ns"] is None
    assert names(summary("a100_spills_before")) == ["local_memory", "tile_order"]


@pytest.mark.parametrize(
    ("name", "tile_lines"),
    [("h100_gemm_pipeline", (241, 277)), ("h100_gemm_reference", (330, 345))],
)
def test_less_dram_traffic_gains_no_more_than_the_waits_for_tiles(name, tile_lines):
    """At those lines the producer waits for a free buffer, and the consumers for a full one."""
    table = summary(name, "--launch", "0")
    lines = rows("source", report_of(name), "--launch", "0")
    waiting = sum(row["samples"] for row in lines if row["line"] in tile_lines)
    share = 100 * waiting / sum(row["samples"] or 0 for row in lines)
    assert {"stall_gmma", "tile_order"} <= set(names(table))
    assert one(table, name="tile_order")["value"] <= share
    assert one(table, topic="verdict")["name"] != "memory"


@pytest.mark.parametrize(("tma_sectors", "is_hidden"), [(100, False), (100_000, True)])
def test_waits_for_plain_loads_count_unless_tma_moves_most_data(tma_sectors, is_hidden, write):
    """Plain loads move 1,000 sectors. Real reports show waits at mbarriers only by instruction."""
    changes = {
        "gpu__dram_throughput" + ELAPSED: 75.0,
        "l1tex__throughput" + ELAPSED: 20.0,
        "dram__bytes_read.sum": 1e10,
        "device__attribute_total_memory": 1e9,
        "l1tex__m_xbar2l1tex_read_sectors_mem_global_op_tma_ld.sum": tma_sectors,
        STALL.format("mbarrier"): 0.6,
        STALL.format("long_scoreboard"): 4.0,
    }
    stake = one(rows("summary", write([kernel(20.0, 75.0, **changes)])), name="tile_order")["value"]
    assert stake == approx(6) if is_hidden else stake >= 40


def test_coalescing_spares_l2_requests_but_no_bytes_if_l1_merged_the_excess():
    """L2 is 79% busy with 36.8 million sectors, each in a request of its own, where ideal accesses
    ask L1 for 67.4 million. Its misses need 56% of DRAM's bandwidth."""
    table = summary("corpus:orin_2024.3_full_wmma")
    assert names(table) == ["low_reuse", "uncoalesced_access"]
    assert one(table, name="uncoalesced_access")["value"] == approx(100 - 56, abs=1)


def test_an_epilogues_loads_are_found_at_their_line():
    """ncu's source page has 17.6% of the samples there. The reference does not read C."""
    wait = one(summary("h100_gemm_pipeline", "--launch", "0"), name="epilogue_loads")
    assert wait["line"] == 359 and wait["value"] == approx(17.6, abs=1)
    assert "epilogue_loads" not in names(summary("h100_gemm_reference"))


def test_hiding_a_wait_leaves_every_part_of_l2_its_work():
    """lts__throughput is 89.55%, though ncu's memory throughput is 69%."""
    assert one(summary("h100_gemm_reference"), name="stall_gmma")["value"] == approx(10.5, abs=0.5)


def test_blocks_on_one_sm_fill_each_others_waits_for_tiles():
    """With its tiles in order, the author's later kernel keeps the tensor pipe 60.9% busy."""
    table = summary("a100_alignment_after")
    gain = 100 * (1 - one(table, name="tensor_active")["value"] / 60.9)
    assert gain <= one(table, name="tile_order")["value"] <= 2 * gain


def test_a_saturated_unit_comes_before_findings_that_have_no_stake():
    table = rows("summary", corpus("ncu-text/cc89_details_program_output_mixed.csv"))
    assert names(table) == ["busiest_unit", "uncoalesced_access", "bank_conflicts"]


@pytest.mark.parametrize("name", ["a100_alignment_after", "corpus:a100_2023.3_split_string_table"])
def test_the_hot_line_of_a_wait_for_copies_is_the_line_that_waits(name):
    hottest = next(row for row in summary(name) if row["name"] == "hot_line")
    assert "pipeline_consumer_wait_prior" in hottest["text"]


def test_a_wait_for_coalesced_loads_is_not_put_down_to_uncoalesced_ones():
    """Line 724 has all the excess. The product at line 776 waits for loads that have none."""
    name = "corpus:a100_2021.2_relocated_lines"
    table = summary(name)
    assert one(table, name="stall_long_scoreboard")["line"] == 776
    assert "long_scoreboard" not in one(table, name="uncoalesced_access")["evidence"]
    code = rows("source", report_of(name), "--launch", "1", "--by", "instruction")
    hottest = max(code, key=lambda row: row["samples"] or 0)
    assert one(code, address=hottest["waits_for"])["line"] in (765, 767)


def test_a_stencils_shifted_loads_cost_l2_nothing():
    assert names(summary("corpus:a100_2023.1_poisson_source")) == ["busiest_unit"]


def test_excess_that_l1_merges_is_no_finding_beside_a_full_dram():
    assert names(summary("corpus:h100_2025.1_hier_tensor_roofline")) == ["busiest_unit"]


def test_a_sum_by_shared_atomics_is_found_at_its_line():
    found = findings(summary("a100_tile_order_after", "--kernel", "SumSqd"))[0]
    assert found["name"] == "atomics" and "atomicAdd(&sum" in found["evidence"]


def test_what_was_not_measured_is_not_called_absent():
    (found,) = findings(summary("linear_no_source_counters"))
    assert "does not measure uncoalesced accesses" in found["evidence"]
    assert found["stake_ns"] is None and "no waste" not in found["text"]


def test_a_failed_launch_and_a_failed_rule_give_no_finding():
    for table in (
        summary("h800_failed_launch", "--launch", "4"),
        rows("summary", case("rule-error.csv")),
    ):
        assert one(table, topic="verdict")["name"] == "unknown" and not findings(table)


def case(name):
    return corpus(f"../cases/{name}")


def test_little_waste_beside_much_tma_traffic_is_no_finding():
    assert names(rows("summary", case("tma-tiny-spills.ncu-rep"))) == ["busiest_unit"] * 2


def test_every_limit_that_ties_is_named_with_what_would_gain_a_block():
    (found,) = findings(rows("summary", case("occupancy-two-limits.csv")))
    assert "registers and shared memory" in found["evidence"]
    # Two blocks of 256 threads share 65,536 registers.
    assert "at most 128 registers" in found["advice"] and "shared memory" in found["advice"]


def test_the_shared_memory_that_gains_a_block(write):
    changes = {
        POSSIBLE: 25.0,
        "launch__occupancy_limit_shared_mem": 2,
        "launch__shared_mem_per_block_dynamic": 70_000,
        "launch__shared_mem_per_block_driver": 1024,
        "device__attribute_max_shared_memory_per_multiprocessor": 167_936,
    }
    (found,) = findings(rows("summary", write([kernel(**changes)])))
    most = int(re.search(r"at most (\d+) bytes", found["advice"])[1])
    assert most % 128 == 0 and 3 * (most + 1024) <= 167_936 < 3 * (most + 128 + 1024)


@pytest.mark.parametrize(
    "changes",
    [
        {STALL.format("not_selected"): 4.0},
        {"sm__throughput" + ELAPSED: 78.0},
        {TENSOR: 30.0},
        {WAVES: 1.0},
        {MIX: Instanced(9, [("UTMALDG", 9)])},
    ],
)
def test_occupancy_is_a_finding_only_when_warps_are_short(changes, write):
    assert names(rows("summary", write([kernel(**{POSSIBLE: 12.5})]))) == ["low_occupancy"]
    table = rows("summary", write([kernel(**{POSSIBLE: 12.5} | changes)]))
    assert "low_occupancy" not in names(table)


def test_without_instructions_a_hopper_products_barrier_stalls_are_not_judged(write):
    hopper = kernel(**{TENSOR: 40.0, STALL.format("barrier"): 5.0})
    hopper.device = Device(capability=90)
    assert names(rows("summary", write([hopper]))) == []


def test_a_geforce_product_at_its_limit_is_compute_bound(write):
    product = kernel(47.4, 30.0, **{TENSOR: 47.4, STALL.format("math_pipe_throttle"): 6.0})
    product.device = Device("NVIDIA GeForce RTX 4060", 89)
    table = rows("summary", write([product]))
    assert "the tensor pipe runs at 95%" in one(table, topic="verdict", name="compute")["text"]
    assert names(table) == ["busiest_unit"] and one(table, name="tensor_active")["value"] == 47.4


def test_divisions_are_found_by_their_opcodes(write):
    def found(divisions):
        mix = Instanced(1000, [("FFMA", 900 - divisions), ("FCHK", divisions), ("LDG", 100)])
        return findings(
            rows("summary", write([kernel(75.0, 20.0, **{MIX: mix, "launch__grid_size": 10})]))
        )[0]

    assert (found(50)["name"], found(50)["value"]) == ("slow_math", 50)
    assert found(10)["name"] == "busiest_unit"


@pytest.mark.parametrize(("megabytes", "doubted"), [(30, True), (50, False)])
def test_emptied_caches_are_told_where_the_data_would_fit(megabytes, doubted, write):
    changes = {
        "gpu__dram_throughput" + ELAPSED: 85.0,
        "dram__bytes.sum": megabytes * 1e6,
        "device__attribute_l2_cache_size": 40e6,
    }
    table = rows("summary", write([kernel(20.0, 85.0, **changes)]))
    assert any("empties the caches" in (row["text"] or "") for row in table) == doubted


LESS_ARITHMETIC = {"idle_warps", "fp64", "slow_math", "divergence", "unfused_math", "rule"}
ONLY_WAITING = r"stall_.*|small_grid|low_occupancy|tail|idle_sms|uneven_warps|synchronous_loads"


def check_stakes(table, metrics):
    """The rows of one launch, against its counters."""
    busiest = max(
        metrics.get(name + ELAPSED) or 0
        for name in ("sm__throughput", "gpu__compute_memory_throughput")
    )
    tensor = max((row["value"] for row in table if row["name"] == "tensor_active"), default=0)
    for row in findings(table):
        needed = tensor
        if row["name"] not in LESS_ARITHMETIC:
            needed = max(needed, metrics.get(FMA) or 0)
        if re.fullmatch(ONLY_WAITING, row["name"]):
            needed = max(needed, busiest)
        assert row["value"] is None or 0 < row["value"] <= 100.05 - needed, row
    if one(table, topic="verdict")["name"] == "small_grid":
        assert "small_grid" in names(table) or len(names(table)) == 5


@pytest.mark.parametrize("name", corpus_names("ncu", "headerless") + JUDGED)
def test_real_stakes_leave_the_necessary_work_its_time(name):
    table = rows("summary", corpus(name))
    for launch in (row for row in table if row["name"] == "launch"):
        (metrics,) = rows("metrics", corpus(name), "--launch", launch["value"])
        check_stakes([row for row in table if row["kernel"] == launch["kernel"]], metrics)


def random_kernel(pick, name):
    sm, memory = pick.uniform(1, 99), pick.uniform(1, 99)
    changes = {
        TENSOR: pick.choice([0.0, pick.uniform(0, sm)]),
        FMA: pick.uniform(0, sm),
        "sm__pipe_fp64_cycles_active" + ELAPSED: pick.uniform(0, sm),
        "gpu__dram_throughput" + ELAPSED: pick.uniform(0, memory),
        "dram__bytes_read.sum": pick.choice([1e6, 1e12]),
        "memory_l2_theoretical_sectors_global_ideal": pick.randint(100, 1000),
        "memory_l1_wavefronts_shared_ideal": pick.randint(200_000, 4_000_000),
        "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum": pick.choice([0, 50, 5000]),
        "smsp__thread_inst_executed_per_inst_executed.ratio": pick.uniform(4, 32),
        "sm__cycles_active.avg": pick.uniform(3e5, 1e6),
        STALL.format(pick.choice(["barrier", "long_scoreboard", "gmma"])): pick.uniform(0, 8),
        POSSIBLE: pick.choice([12.5, 50.0, 100.0]),
        WAVES: pick.choice([0.3, 1.0, 1.3, 40.0]),
    }
    return kernel(sm, memory, name, **changes)


@pytest.mark.parametrize("seed", range(3))
def test_stakes_of_any_counters_leave_the_necessary_work_its_time(seed, write):
    pick = random.Random(seed)
    launches = [random_kernel(pick, f"k{i}()") for i in range(200)]
    table = rows("summary", write(launches), "--top", "200")
    assert len(set(names(table))) > 10
    for launch in launches:
        check_stakes([row for row in table if row["kernel"] == launch.name], launch.metrics)
