"""simrec snapshot, with h5py as the reader."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import h5py
import numpy as np
import pytest
from processes import kill_both
from recorded import awkward_rows, column, listing
from simrec import record
from simrec_python import record_unpublished

SOLVER = """
import simrec_python
run = simrec_python.record_unpublished()
for step in range(300):
    run.log("s", step=step)
    run.sync() if step % 100 == 99 else None
run.checkpoint(1)
print(flush=True)
input()
"""


def contents(path):
    """All that a file holds, but for what tells one file of a run from another."""
    found = {}

    def note(name, item):
        attributes = {key: repr(value) for key, value in item.attrs.items() if not key.startswith("simrec_")}
        found[name] = [attributes]
        if isinstance(item, h5py.Dataset):
            values = list(item) if item.dtype.kind == "O" else item[()].tobytes()
            found[name] += [item.dtype, item.shape, values, [list(dimension.keys()) for dimension in item.dims]]

    with h5py.File(path) as file:
        note("/", file)
        file.visititems(note)
    return found


def state(path):
    with h5py.File(path) as file:
        return file.attrs["simrec_state"]


def files(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def crashed(spawn, root, simrec):
    """run.h5 has 300 rows in its journal, and its solver and agent are dead."""
    env = {"PYTHONPATH": f"{root}/python:{root}/tests/support", "SIMREC_RING_DIR": tempfile.mkdtemp(dir="/dev/shm")}
    solver = spawn(sys.executable, "-c", SOLVER, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    solver.stdout.readline()
    kill_both(solver)
    yield Path(env["SIMREC_RING_DIR"])
    shutil.rmtree(env["SIMREC_RING_DIR"])


@pytest.mark.parametrize("layout", ["", 'extends = "nexus"\n'], ids=["plain", "nexus"])
def test_a_snapshot_is_the_file_that_the_run_would_end_as(simrec, run, h5dump_1_8, layout):
    with record_unpublished(config=layout, attrs={"mach": 0.3}) as solver:
        forces = solver.define("forces", "time,Fx,Fy:f32", "s,N,N")
        forces.extend(awkward_rows(20_000))
        solver.checkpoint(1)
        forces.append(1e9, 1, 2)
        solver.rewind(1)
        solver.log("forces", time=2e3, late=np.int64(7))
        solver.put("residuals/p", 1e-3)
        solver.set_attribute("area", np.float32(2), "forces/Fx")
        solver.event("halfway")
        solver.sync()
        assert simrec("snapshot", "run.h5", "now.h5").stderr == ""
    assert contents("now.h5") == contents("run.h5")
    assert (state("now.h5"), listing("now.h5")["rows"]["forces"]) == ("snapshot", 20_001)
    run(h5dump_1_8, "-H", "now.h5")
    simrec("verify", "now.h5")
    assert "snapshot" in simrec("wait", "now.h5", check=False).stdout

    os.chmod("run.h5", 0o400)
    simrec("snapshot", "run.h5", "now.h5")
    assert contents("now.h5") == contents("run.h5") and state("now.h5") == "finished"
    assert os.stat("now.h5").st_mode & 0o777 == 0o600
    os.chmod("run.h5", 0o644)
    simrec("snapshot", "run.h5", "now.h5")
    assert os.stat("now.h5").st_mode & 0o777 == 0o600


def test_neither_recovering_nor_resuming_a_snapshot_touches_the_run(simrec, crashed):
    before = files() | files(crashed)
    assert "crashed" in simrec("snapshot", "run.h5", "now.h5").stderr
    assert column("s/step", "now.h5") == list(range(300))
    taken = Path("now.h5").read_bytes()
    simrec("recover", "now.h5")
    assert Path("now.h5").read_bytes() == taken
    with record("now.h5", resume=True) as branch:
        branch.rewind(1)
        branch.log("s", step=-1)
    assert column("s/step", "now.h5") == [*range(300), -1]
    assert "no snapshot" in simrec("snapshot", "run.h5", "now.h5", check=False).stderr
    assert files(crashed) and before.items() <= (files() | files(crashed)).items()
    simrec("recover", "run.h5")
    assert column("s/step") == list(range(300))


def test_an_owner_that_cannot_be_read_matters_only_until_the_run_has_ended(simrec, crashed):
    unreadable = Path("run.h5.journal/owner/0/holder.json")  # a folder here fails to read even for root
    commands = [("snapshot", "run.h5", "now.h5"), ("verify", "run.h5"), ("status", "run.h5")]
    unreadable.mkdir(parents=True)
    for command in commands:
        result = simrec(*command, check=False)
        assert result.returncode == 1 and "cannot tell whether the run is being recorded" in result.stderr
    shutil.rmtree(unreadable.parent)
    simrec("recover", "run.h5")
    unreadable.mkdir(parents=True)
    for command in commands:
        simrec(*command)
    assert column("s/step", "now.h5") == list(range(300))


def test_what_it_will_not_write_over(simrec, crashed):
    with record("done.h5") as done:
        done.put("x", 1)
    os.symlink("run.h5", "soft.h5")
    os.link("run.h5", "hard.h5")
    os.mkfifo("pipe")
    before = files()
    for arguments, cause in {
        "run.h5 ./run.h5 -f": "the run itself",
        "run.h5 soft.h5 -f": "the run itself",
        "soft.h5 hard.h5 -f": "the run itself",
        "run.h5 run.h5.journal/x.h5 -f": "in the run's journal",
        "done.h5 run.h5 -f": "has a journal",
        "run.h5 done.h5": "--force",
        "run.h5 seldom.toml": "--force",
        "run.h5 pipe -f": "not an ordinary file",
        "run.h5 . -f": "not an ordinary file",
        "run.h5 -": "standard output",
        "run.h5 absent/x.h5": "no such file",
        "absent.h5 x.h5": "no such file",
        "seldom.toml x.h5": "not a simrec run",
    }.items():
        result = simrec("snapshot", *arguments.split(), check=False)
        assert result.returncode == 1 and cause in result.stderr, arguments
    assert files() == before
    simrec("snapshot", "run.h5", "done.h5", "--force")
    assert len(column("s/step", "done.h5")) == 300


def test_a_journal_that_is_damaged_or_missing_is_named(simrec, crashed):
    segment = max(Path("run.h5.journal").glob("*.seg"), key=lambda path: path.stat().st_size)
    damaged = bytearray(segment.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    segment.write_bytes(damaged)
    result = simrec("snapshot", "run.h5", "now.h5", check=False)
    assert result.returncode == 1 and "damaged" in result.stderr and "simrec recover" in result.stderr
    assert sorted(os.listdir()) == ["run.h5", "run.h5.journal", "seldom.toml"]
    shutil.rmtree("run.h5.journal")
    assert "run.h5.journal is missing" in simrec("snapshot", "run.h5", "now.h5").stderr


def test_it_needs_only_read_access(run, simrec_bin, monkeypatch):
    if os.getuid() != 0:
        pytest.skip("acting as another user needs root")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        monkeypatch.chdir(folder)
        shutil.copy(simrec_bin, "simrec")
        os.mkdir("mine")
        os.chown("mine", 4001, -1)
        with record_unpublished() as solver:
            solver.put("x", 5)
            solver.sync()
            assert run("./simrec", "snapshot", "run.h5", "mine/now.h5", user=4001).stderr == ""
            refusal = run("./simrec", "snapshot", "run.h5", "now.h5", user=4001, check=False).stderr
        assert column("x", "mine/now.h5") == [5]
        assert "now.h5 was not written" in refusal and "permission denied" in refusal.lower()


def test_a_full_disk_or_a_signal_leaves_the_earlier_snapshot(simrec, simrec_bin, run, spawn):
    os.mkdir("small")
    if run("mount", "-t", "tmpfs", "-o", "size=1m", "simrec-test", "small", check=False).returncode != 0:
        pytest.skip("mounting a small file system needs root")
    try:
        with record_unpublished() as solver:
            noise = solver.define("s", "t,a,b")
            solver.sync()
            simrec("snapshot", "run.h5", "small/now.h5")
            before = files("small")
            noise.extend(awkward_rows(400_000))
            solver.sync()
            assert "no space left" in simrec("snapshot", "run.h5", "small/now.h5", check=False).stderr.lower()
            assert files("small") == before

            os.mkdir("large")
            taking = spawn(simrec_bin, "snapshot", "run.h5", "large/now.h5")
            while not os.listdir("large") and taking.poll() is None:
                pass
            taking.send_signal(signal.SIGTERM)
            if taking.wait() == 1:
                assert os.listdir("large") == []
            else:  # the signal came too late
                assert len(column("s/t", "large/now.h5")) == 400_000
    finally:
        run("umount", "--lazy", "small")


def test_it_is_current_while_the_file_is_replaced_again_and_again(simrec):
    Path("eager.toml").write_text(
        '[recording]\npublish_interval = "30ms"\nsync_interval = "10ms"\npublish_rate = "1GiB"\n'
    )
    synced, stop = 0, threading.Event()

    def solve(solver):
        nonlocal synced
        while not stop.wait(0.002):
            solver.log("s", step=np.arange(synced, synced + 500))
            solver.sync()
            synced += 500

    with record("run.h5", config="eager.toml") as solver:
        solver.define("s", "step:i64")
        solver.sync()
        thread = threading.Thread(target=solve, args=[solver])
        thread.start()
        try:
            for _ in range(10):
                least = synced
                assert simrec("snapshot", "run.h5", "now.h5").stderr == ""
                with h5py.File("now.h5") as file:
                    steps = file["s/step"][:]
                assert len(steps) >= least and np.array_equal(steps, np.arange(len(steps)))
        finally:
            stop.set()
            thread.join()
