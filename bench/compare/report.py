"""The results as Markdown."""

import math
import os
import platform
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from .measure import Result
from .targets import Target
from .workloads import SIMREC, Workload, Writer

METHOD = """\
Figures are medians, with the lowest and highest run in brackets. Every clock runs from open until close and fsync have
returned, and every output was read back and compared bit for bit. The libhdf5 writers use the chunk size that simrec
chose, except chunk size 1. A call is a row, or a value where values are written singly; a stall is the time of 256
rows. simrec's CPU time and bytes written include its agent's, and its memory is the agent's peak with the ring; for the
others it is what the writer adds to the solver's peak. Bytes written count each time that a page of a file is dirtied.
"""

# Heading, figure, factor, and whether to show the spread.
COLUMNS = (
    ("ns a call in the solver", "call", 1e9, True),
    ("worst stall, ms", "worst_stall", 1e3, True),
    ("MB/s", "rate", 1e-6, True),
    ("whole process, s", "process_seconds", 1, True),
    ("size / raw", "size_ratio", 1, False),
    ("written / raw", "written_ratio", 1, False),
    ("CPU s / GB", "cpu_per_byte", 1e9, False),
    ("memory, MB", "memory", 1e-6, False),
)


def number(value: float) -> str:
    """Three digits, or all those before the point."""
    return f"{value:,.{max(2 - math.floor(math.log10(value)), 0)}f}" if value > 0 else "0"


def table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headings, ["---"] + ["--:"] * (len(headings) - 1), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def cell(result: Result, figure: str, factor: float, with_spread: bool) -> str:
    median = number(result[figure] * factor)
    if not with_spread or len(result.samples) == 1:
        return median
    low, high = result.extremes(figure)
    return f"{median} ({number(low * factor)}–{number(high * factor)})"


def workload_section(workload: Workload, results: dict[Writer, Result]) -> str:
    ours = results[SIMREC]
    heading = f"### ({workload.name}) {workload.title}\n\n"
    if workload.idle_seconds:
        return heading + f"The agent uses {number(100 * ours['idle'])}% of a core.\n"
    # Where the solver waits on purpose, only its own share of the time means anything.
    columns = COLUMNS[:2] if workload.rate or workload.drain_rows else COLUMNS
    rows = (
        [writer.label + (f" (first {result.rows:,} rows)" if result.rows < ours.rows else "")]
        + [cell(result, *column[1:]) for column in columns]
        for writer, result in results.items()
    )
    facts = f"{ours.rows:,} rows, {number(ours['raw'] / 1e6)} MB, chunks of {ours['chunk_rows']:,.0f} rows"
    return f"{heading}{facts}; runs of each: {len(ours.samples)}.\n\n" + table(
        ["Writer", *(c[0] for c in columns)], rows
    )


def targets_section(targets: Iterable[Target]) -> str:
    rows = (
        [t.what, f"{t.relation} {t.limit:g}{t.unit}", number(t.measured) + t.unit, "met" if t.met else "**missed**"]
        for t in targets
    )
    return "## Targets\n\n" + table(["Target", "Limit", "Measured", "Result"], rows)


def machine_section(scratch: Path) -> str:
    def output(*command: str) -> str:
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()

    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"## Machine\n\n{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{memory / 2**30:.0f} GiB, {output('df', '--output=fstype', str(scratch)).split()[-1]} file system; "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, HDF5 {output('pkg-config', '--modversion', 'hdf5')}, "
        f"ZeroMQ {output('pkg-config', '--modversion', 'libzmq')}. Load at the start: {os.getloadavg()[0]:.1f}.\n"
    )
