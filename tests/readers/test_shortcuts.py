"""A shortcut changes no result. docs/architecture.md lists them."""

import shutil

import pytest
from support.tools import corpus, limit, run

QUESTIONS = [
    ["events"],
    ["events", "--sort", "duration_ns:desc", "--limit", "7"],
    ["events", "--from", "1s", "--to", "2s"],
    ["stats", "--of", "api"],
    ["summary"],
]
TRACES = ["nsys/mpi-nccl-v100.nsys-rep", "../pytorch/critical-path-alexnet-a100.json.gz"]


@pytest.mark.parametrize("name", TRACES)
@pytest.mark.parametrize("shortcut", ["alike", "keeping", "zones", "ranking"])
def test_answers(name, shortcut):
    for command, *options in QUESTIONS:
        plain = run(command, corpus(name), *options, env={"NSIFT_SHORTCUTS_OFF": shortcut})
        assert plain.out == run(command, corpus(name), *options).out


def test_export(tmp_path):
    tables = []
    for off in ["", "shared-rows"]:
        folder = tmp_path / f"tables{len(tables)}"
        run(
            "export", corpus(TRACES[1]), "-o", folder, "-f", "csv", env={"NSIFT_SHORTCUTS_OFF": off}
        )
        tables.append({path.name: path.read_bytes() for path in folder.glob("events*")})
    assert tables[0] and tables[0] == tables[1]


def test_shelved_chunks_give_the_same_rows(tmp_path):
    """Sixteen traces share the store's memory, so each one's chunks are read many times."""
    source = corpus("nsys/pytorch-10steps-a100.nsys-rep")
    traces = [shutil.copy(source, tmp_path / f"{i}.nsys-rep") for i in range(16)]
    words = ["stats", *traces, "-r", "default", "-f", "csv"]
    decoded = run(*words, env={"NSIFT_SHORTCUTS_OFF": "shelf"}).out
    assert "cudaLaunchKernel" in decoded and run(*words).out == decoded
    assert run(*words, env={"TMPDIR": str(tmp_path / "missing")}).out == decoded


def test_arrays_that_outgrow_their_files_move_back_to_memory():
    words = ["summary", corpus("nsys/pytorch-10steps-a100.nsys-rep"), "-f", "csv"]
    off = {"NSIFT_SHORTCUTS_OFF": "keeping"}
    spilled = run(*words, env=off, preexec_fn=lambda: limit("FSIZE", 512 << 10)).out
    assert "verdict" in spilled and spilled == run(*words).out
