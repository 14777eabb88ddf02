#!/usr/bin/env python3
"""Checks that memory and scratch space stay flat over a long reduction.

By default it reduces forty copies of a case in one file, under a test that lets the file shrink only slowly, so that
candidates are tried and accepted to the end. Words after -- are given to cushrink instead.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

CASE = Path(__file__).resolve().parent.parent / "corpus/random-402/mix.cu"
MEGABYTE = 1 << 20
PARTS = 10


def endless_job(folder: Path, seconds: float) -> list[str]:
    lines = CASE.read_text().splitlines(keepends=True)
    includes = "".join(line for line in lines if line.startswith("#include"))
    code = "".join(line for line in lines if not line.startswith("#include"))
    text = includes + "".join(f"namespace copy{n} {{\n{code}}}\n" for n in range(40))
    (folder / "large.cu").write_text(text)
    allowance = f"($(date +%s) - {int(time.time())}) * {len(text) / 4 / seconds:.0f}"
    return ["--tidy", "-c", f'[ "$(wc -c < large.cu)" -ge $(({len(text)} - {allowance})) ]', str(folder / "large.cu")]


def family(process: int) -> list[int]:
    members = [process]
    for member in members:
        with suppress(OSError):
            for children in Path(f"/proc/{member}/task").glob("*/children"):
                members.extend(int(child) for child in children.read_text().split())
    return members


def resident_bytes(process: int) -> int:
    with suppress(OSError):
        return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
    return 0


def folder_bytes(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += Path(parent, name).lstat().st_size
    return total


def watch(command: list[str], scratch: Path) -> list[tuple[int, int, int]]:
    """The main process's memory, all processes' memory and the scratch space, once a second."""
    samples = []
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(scratch)}) as process:
        while process.poll() is None:
            memory = [resident_bytes(member) for member in family(process.pid)]
            samples.append((memory[0], sum(memory), folder_bytes(scratch)))
            time.sleep(1)
    if process.returncode != 0 or len(samples) < PARTS:
        sys.exit(f"cushrink ended after {len(samples)} s with status {process.returncode}.")
    return samples


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("binary")
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "scratch")
        scratch.mkdir()
        words = arguments.words or endless_job(Path(folder), arguments.minutes * 60)
        samples = watch([arguments.binary, "--quiet", "--time-limit", f"{arguments.minutes}m", *words], scratch)

    print(f"{'until':>7} {'main MB':>9} {'all MB':>9} {'scratch MB':>11}")
    peaks = []
    for part in range(PARTS):
        begin, end = (len(samples) * edge // PARTS for edge in (part, part + 1))
        peaks.append([max(column) / MEGABYTE for column in zip(*samples[begin:end], strict=True)])
        print("{:>5} s {:>9.0f} {:>9.0f} {:>11.1f}".format(end, *peaks[-1]))
    # The last third may pass the first by a quarter, or by 20 MB.
    flat = all(max(column[-3:]) <= max(column[:3]) * 1.25 + 20 for column in zip(*peaks, strict=True))
    print("Flat." if flat else "Growing.")
    return 0 if flat else 1


if __name__ == "__main__":
    sys.exit(main())
