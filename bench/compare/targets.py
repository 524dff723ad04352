"""The project's targets, judged by the medians of one run of the benchmark."""

from collections.abc import Iterator
from dataclasses import dataclass

from .measure import Results
from .workloads import BUFFERED, CHUNK1, DIRECT, DISK, FORTRAN, SIMREC, UNSYNCED


@dataclass(frozen=True)
class Target:
    what: str
    measured: float
    relation: str
    limit: float
    unit: str = "×"

    @property
    def met(self) -> bool:
        value, limit = self.measured, self.limit
        return {"≥": value >= limit, ">": value > limit, "≤": value <= limit, "<": value < limit}[self.relation]


def targets(results: Results) -> Iterator[Target]:
    """The targets of the workloads that were run."""
    if "a" in results:
        yield from complaint(results)
    if "b" in results:
        yield from in_solver(results)
        yield from bulk(results)
    for name in ("c", "d"):
        if name in results:
            ours, peer = results[name][SIMREC], results[name][BUFFERED]
            yield Target(f"({name}) faster than buffered", ours["rate"] / peer["rate"], ">", 1)
            yield Target(f"({name}) file size against buffered's", ours["size"] / peer["size"], "≤", 1.1)
    if "e" in results:
        ratio = results["e"][BUFFERED]["worst_stall"] / results["e"][SIMREC]["worst_stall"]
        yield Target("(e) worst stall shorter than buffered's", ratio, ">", 20)
    for name, limit in (("a", 64), ("b", 256), ("d", 256)):
        if name in results:
            peak = max(result.extremes("memory")[1] for writer, result in results[name].items() if writer.is_simrec)
            yield Target(f"({name}) agent and recorder, highest memory of any run", peak / 1e6, "<", limit, " MB")
    if "idle" in results:
        yield Target("Idle agent and recorder, share of a core", 100 * results["idle"][SIMREC]["idle"], "<", 1, "%")


def complaint(results: Results) -> Iterator[Target]:
    ours, peer = results["a"][SIMREC], results["a"][CHUNK1]
    yield Target(
        "(a) whole process faster than chunk size 1", peer["process_seconds"] / ours["process_seconds"], "≥", 5
    )
    yield Target("(a) file smaller than chunk size 1's", peer["size"] / ours["size"], "≥", 8)
    yield Target("(a) metadata", ours["metadata"] / 1e3, "<", 100, " KB")


def in_solver(results: Results) -> Iterator[Target]:
    for writer, language in ((SIMREC, "C"), (FORTRAN, "Fortran")):
        row, put = results["b-row"][writer]["call"], results["b-put"][writer]["call"]
        yield Target(f"A row from {language} cheaper than buffered's", results["b"][BUFFERED]["call"] / row, "≥", 50)
        yield Target(f"A row from {language} cheaper than direct's", results["b"][DIRECT]["call"] / row, "≥", 5)
        yield Target(f"`put` by name from {language} against a row", put / row, "≤", 3)


def bulk(results: Results) -> Iterator[Target]:
    b, tenth = results["b"], results["b-tenth"][SIMREC]
    ours, peer = b[SIMREC], b[BUFFERED]
    yield Target("(b) faster than buffered", ours["rate"] / peer["rate"], "≥", 2.5)
    yield Target("(b) faster than buffered, with no periodic sync", b[UNSYNCED]["rate"] / peer["rate"], "≥", 4)
    yield Target("(b) file size against buffered's", ours["size"] / peer["size"], "≤", 1.05)
    yield Target("(b) further aim: faster than buffered", ours["rate"] / peer["rate"], "≥", 10)
    yield Target("(b) further aim: speed against the disk's limit", ours["rate"] / b[DISK]["rate"], "≥", 1)
    yield Target("Ten times the rows: time", ours["seconds"] / tenth["seconds"], "≤", 11)
    yield Target("Ten times the rows: no more memory, to within a tenth", ours["memory"] / tenth["memory"], "≤", 1.1)
