#!/usr/bin/env python3
"""Measures the search alone, through the C-Reduce form, with a test that sleeps in place of a compiler.

scaling: the time and the peak memory for 2 and 16 jobs, and for an input ten times as large.
memory:  the resident memory and the scratch space, once a minute, over one long reduction.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path


def start(binary: Path, folder: Path, lines: int, needed: int, jobs: int, seconds: float) -> "subprocess.Popen[bytes]":
    """Reduces a text of which `needed` lines, picked at random, must stay."""
    text = [f"line{number}\n" for number in range(lines)]
    (folder / "input.txt").write_text("".join(text))
    (folder / "needed").write_text("".join(random.Random(1).sample(text, needed)))
    test = f"sleep 0.1; test $(grep -cxFf '{folder}/needed' input.txt) = {needed}"
    options = ["--n", str(jobs), "--time-limit", f"{seconds}s", "--json", "--quiet", "--remove-pass", "remove-tokens"]
    return subprocess.Popen(
        [binary, "-c", test, "input.txt", *options],
        cwd=folder,
        env={**os.environ, "TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def resident_megabytes(process: "subprocess.Popen[bytes]") -> float:
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def scaling(binary: Path) -> None:
    print("lines   jobs  seconds  candidates  lines left  peak MB")
    for lines, jobs in [(6000, 2), (6000, 16), (60000, 16)]:
        with tempfile.TemporaryDirectory() as folder:
            process = start(binary, Path(folder), lines, 20, jobs, 600)
            peak = 0.0
            while process.poll() is None:
                peak = max(peak, resident_megabytes(process))
                time.sleep(0.1)
            report = json.loads(process.communicate()[0])
        seconds, judged, left = report["seconds"], report["candidates"]["built"], report["size"]["after"]["lines"]
        print(f"{lines:5}  {jobs:5}  {seconds:7.1f}  {judged:10}  {left:10}  {peak:7.0f}")


def memory(binary: Path, minutes: int) -> None:
    print("minute  resident MB  scratch folders")
    with tempfile.TemporaryDirectory() as folder:
        process = start(binary, Path(folder), 10000, 5000, 1, 60 * minutes + 5)
        for minute in range(1, minutes + 1):
            time.sleep(60)
            scratch = len(list(Path(folder).glob("cushrink-scratch-*/*")))
            print(f"{minute:6}  {resident_megabytes(process):11.1f}  {scratch:15}", flush=True)
        process.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("measure", choices=["scaling", "memory"])
    parser.add_argument("--minutes", type=int, default=20)
    arguments = parser.parse_args()
    if arguments.measure == "scaling":
        scaling(arguments.binary.resolve())
    else:
        memory(arguments.binary.resolve(), arguments.minutes)


if __name__ == "__main__":
    main()
