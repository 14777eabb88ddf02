#!/usr/bin/env python3
"""Checks `cushrink corpus minimize` on varied copies of five cases, with clean and broken files among them.

groups   40 programs must give exactly five groups. With --slurm, one task is killed and one requeued on the way.
scaling  The time for each program must be about the same with 20 programs as with 200.

With --ptx the programs are PTX files that only the release build refuses, for one of two reasons. Each reduces in
seconds, so that what the corpus itself costs is a larger share, and 200 of them fit a small machine.
"""

from __future__ import annotations

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CORPUS = Path(__file__).resolve().parent.parent / "corpus"

# Each case's file, the names that a copy changes, and a constant with other values that keep the fault.
CASES = {
    "warp-minmax": ("minmax.cu", "last_warp tile block_range low high calibrate", "2024", range(1, 5000)),
    "unset-member": ("shading.cu", "Coated highlights_ gloss_ shade_image respond", "> 8", range(5, 40)),
    "loop-count": ("reservoir.cu", "stamp simulate valve basin step", "110000000", range(100000000, 130000000)),
    "fused-discriminant": ("rays.cu", "touches discriminant offset trace centre", "200", range(150, 300)),
    "misaligned-local": ("binning.cu", "fetch Tile rows binPixels correct", "2500", range(2000, 3000)),
}

CLEAN = """#include <cstdio>
__global__ void fill(int *p) {{ p[threadIdx.x] = threadIdx.x * {0}; }}
int main() {{
  int *p, last;
  cudaMalloc(&p, 32 * sizeof(int));
  fill<<<1, 32>>>(p);
  cudaMemcpy(&last, p + 31, sizeof last, cudaMemcpyDeviceToHost);
  printf("%d\\n", last);
}}
"""


# What ptxas refuses in a PTX file, once it is told to.
REFUSED = {
    "doubles": ".reg .f64 %d;\nld.global.f64 %d, [%a];\nadd.f64 %d, %d, %d;\nst.global.f64 [%a], %d;\n",
    "local": ".local .b32 t[64];\n.reg .b64 %t;\nmov.u64 %t, t;\nadd.u64 %t, %t, %a;\nst.local.u32 [%t], 1;\n"
    "ld.local.u32 %r, [t];\nst.global.u32 [%a], %r;\n",
}
REFUSING_FLAGS = (
    "--release-flags=-Xptxas=--warn-on-double-precision-use,--warn-on-local-memory-usage,--warning-as-error"
)


def ptx_program(refused: str, rng: random.Random) -> str:
    steps = [f"atom.global.add.u32 %r, [%a+{4 * rng.randrange(9999)}], 1;\n" for _ in range(6)]
    steps.insert(rng.randrange(len(steps)), refused)
    head = ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry k(.param .u64 p) {\n"
    return head + ".reg .b32 %r;\n.reg .b64 %a;\nld.param.u64 %a, [p];\n" + "".join(steps) + "ret;\n}\n"


def varied_copy(case: str, rng: random.Random) -> str:
    file, names, constant, values = CASES[case]
    text = (CORPUS / case / file).read_text()
    for name in names.split():
        text = re.sub(rf"\b{name}\b", "".join(rng.choices("bdfgklmnprstvz", k=7)), text)
    text = text.replace(constant, re.sub(r"\d+", str(rng.choice(values)), constant), 1)
    padding = "".join(
        f"__global__ void extra{n}(int *p) {{ p[threadIdx.x] {rng.choice('+-^|')}= {rng.randrange(99)}; }}\n"
        for n in range(rng.randrange(4))
    )
    return padding + text


def write_programs(folder: Path, count: int) -> None:
    """One program in twenty is broken, one in twenty is clean, and no two are alike."""
    folder.mkdir(parents=True)
    rng = random.Random(count)
    for number in range(count):
        if number % 20 == 18:
            kind, text = "clean", CLEAN.format(number)
        elif number % 20 == 19:
            kind, text = "broken", CLEAN.format(number)[:-9]
        else:
            kind = list(CASES)[number % len(CASES)]
            text = varied_copy(kind, rng)
        (folder / f"{kind}.{number:03}.cu").write_text(text)


def write_ptx_programs(folder: Path, count: int) -> None:
    folder.mkdir(parents=True)
    rng = random.Random(count)
    for number in range(count):
        kind = list(REFUSED)[number % len(REFUSED)]
        (folder / f"{kind}.{number:03}.ptx").write_text(ptx_program(REFUSED[kind], rng))


def disturb_two_tasks(process: subprocess.Popen[bytes]) -> None:
    query = ["squeue", "--me", "--noheader", "--array", "--states=running", "--name=cushrink-bench", "--format=%i"]
    while process.poll() is None:
        time.sleep(5)
        running = subprocess.check_output(query, text=True).split()
        if len(running) >= 2:
            subprocess.run(["scancel", "--signal=KILL", "--full", running[0]], check=True)
            subprocess.run(["scontrol", "requeue", running[1]], check=True)
            print(f"Killed task {running[0]} and requeued task {running[1]}.")
            return
    sys.exit("Two tasks never ran at once.")


def minimize(binary: Path, folder: Path, count: int, options: list[str]) -> tuple[bool, float]:
    """Whether each case became one group and nothing else did, and the seconds that it took."""
    programs, results = folder / f"programs-{count}", folder / f"results-{count}"
    is_ptx = REFUSING_FLAGS in options
    (write_ptx_programs if is_ptx else write_programs)(programs, count)
    start = time.monotonic()
    with subprocess.Popen([binary, "corpus", "minimize", programs, "-o", results, *options]) as process:
        if "--slurm" in options:
            disturb_two_tasks(process)
    seconds = time.monotonic() - start

    corpus = json.loads((results / "corpus.json").read_text())
    found = sorted([corpus["clean"], corpus["errors"], *(group["members"] for group in corpus["groups"])])
    kinds = [*(REFUSED if is_ptx else CASES), "clean", "broken"]
    expected = sorted(sorted(p.name for p in programs.glob(f"{kind}.*")) for kind in kinds)
    right = found == expected
    print(f"{count} programs, {len(corpus['groups'])} groups ({'right' if right else 'WRONG'}), {seconds:.0f} s")
    return right, seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=["groups", "scaling"])
    parser.add_argument("binary", type=Path)
    parser.add_argument("--counts", type=int, nargs="+", help="numbers of programs, each a multiple of 20")
    parser.add_argument("--ptx", action="store_true", help="use PTX files in place of the five cases")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="work in this new folder, and leave it")
    parser.epilog = "Other options, such as --slurm or --device emulator, go to cushrink."
    arguments, options = parser.parse_known_args()
    if "--slurm" in options:
        options.append("--sbatch=--job-name=cushrink-bench")
    if arguments.ptx:
        options.append(REFUSING_FLAGS)
    counts = arguments.counts or ([40] if arguments.check == "groups" else [20, 200])

    with tempfile.TemporaryDirectory() as scratch:
        runs = [minimize(arguments.binary, arguments.keep or Path(scratch), count, options) for count in counts]
    if arguments.check == "groups":
        return 0 if all(right for right, _ in runs) else 1
    growth = (runs[-1][1] / counts[-1]) / (runs[0][1] / counts[0])
    print(f"Each of {counts[-1]} programs took {growth:.2f} times as long as each of {counts[0]}.")
    return 0 if growth < 1.2 else 1


if __name__ == "__main__":
    sys.exit(main())
