"""One owner for each run."""

import json
import os
import signal
from pathlib import Path

import h5py
from steering import EAGER, contents, value

SHORT_LEASE = EAGER + 'owner_timeout = "1s"\n'


def freeze_on_another_host(solver):
    """Stops an agent, and makes it look like that of a node which has dropped out."""
    agents = solver.agents().send(signal.SIGSTOP)
    (holder,) = Path("run.h5.journal/owner").glob("*/holder.json")
    holder.write_text(json.dumps(json.loads(holder.read_text()) | {"host": "node7", "kernel": "another"}))
    return agents


def test_an_expired_owner_is_displaced_and_can_no_longer_publish(solver, wait_until):
    old = solver("open", "steps 100", "checkpoint 100", config=SHORT_LEASE)
    agents = freeze_on_another_host(old)
    try:
        old.do("steps 50")
        new = solver("resume", "rewind 100", "steps 10", "sync", config=SHORT_LEASE)
    finally:
        agents.send(signal.SIGCONT)
    assert old.try_to("sync") != 0 and "is recording it" in old.message
    new.do("steps 10", "close")
    # The old job's rows are not lost either: they come in beside the new one's.
    old.do("close")
    assert contents() == ("finished", 120, 120)
    with h5py.File("run.h5") as file:
        assert list(file["forces~2/Fx"]) == list(value(150)[100:])
    assert os.listdir() == ["run.h5"]


def test_recover_leaves_a_living_owner_alone_unless_forced(solver, simrec):
    s = solver("open", "steps 5", "sync")
    result = simrec("recover", "run.h5", check=False)
    assert result.returncode == 1 and "--force" in result.stderr
    simrec("recover", "--force", "run.h5")
    s.do("steps 5", "close")
    assert contents() == ("finished", 10, 10)
