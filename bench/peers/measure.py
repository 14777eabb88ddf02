"""Watches a reducer from outside, so that each is measured in the same way."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\.?\d(?:[eEpP][-+]|[\w.'])*|\w+"""
    r"|<<<|>>>|<<=|>>=|\.\.\.|::|->|\+\+|--|<<|>>|&&|\|\||[-+*/%&|^<>=!]=|\S",
    re.DOTALL,
)
INTERVAL = 0.2


@dataclass
class Trace:
    sizes: list[tuple[float, int]] = field(default_factory=list)  # Seconds and tokens, at each change.
    seconds: float = 0
    finished: bool = False
    peak_megabytes: float = 0

    def time_to(self, tokens: int) -> float | None:
        return next((seconds for seconds, size in self.sizes if size <= tokens), None)


def count_tokens(path: Path) -> int:
    return sum(not match["comment"] for match in TOKEN.finditer(path.read_text(errors="replace")))


def family(pid: int) -> list[int]:
    members = [pid]
    for member in members:
        with contextlib.suppress(OSError):
            for children in Path(f"/proc/{member}/task").glob("*/children"):
                members += map(int, children.read_text().split())
    return members


def megabytes(pid: int) -> float:
    """Proportional set size: a library that many workers share counts once."""
    with contextlib.suppress(OSError):
        if match := re.search(r"^Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE):
            return int(match[1]) / 1024
    return 0


def watch(command: list[str], folder: Path, result: Path, start_size: int, limit: float) -> Trace:
    trace = Trace([(0, start_size)])
    start = time.monotonic()
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    polls = 0
    while not trace.finished and trace.seconds < limit:
        time.sleep(INTERVAL)
        trace.finished = process.poll() is not None
        trace.seconds = time.monotonic() - start
        if (polls := polls + 1) % 10 == 1:
            trace.peak_megabytes = max(trace.peak_megabytes, sum(map(megabytes, family(process.pid))))
        with contextlib.suppress(OSError):
            if (size := count_tokens(result)) not in (0, trace.sizes[-1][1]):
                trace.sizes.append((trace.seconds, size))
    for member in [] if trace.finished else family(process.pid):
        with contextlib.suppress(OSError):
            os.kill(member, signal.SIGKILL)
    process.wait()
    return trace
