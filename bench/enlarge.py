#!/usr/bin/env python3
"""Prints random-402 with its bug, grown to a multiple of its size by code that the kernel calls and depends on."""

import argparse
import re
from pathlib import Path

from emulator.random_kernel import Generator

ORIGINAL = Path(__file__).resolve().parent.parent / "corpus/random-402/mix.cu"
KERNEL = "__global__ void mix(const u32 *in, u32 *out) {"


def stage(number: int) -> str:
    """A random kernel without undefined behaviour, as a function that returns its result."""
    code = Generator(number).device_code(40).replace(KERNEL, f"__device__ u32 stage{number}(const u32 *in) {{")
    code = re.sub(r"\bstep(\d+)", rf"stage{number}_step\1", code.replace("out[id] =", "return"))
    return re.sub(r"typedef .*\n", "", code)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("factor", type=int)
    factor = parser.parse_args().factor
    text = ORIGINAL.read_text()
    stages: list[str] = []
    while sum(map(len, stages)) < (factor - 1) * len(text):
        stages.append(stage(len(stages)))
    calls = "".join(f"  hash += stage{number}(in);\n" for number in range(len(stages)))
    text = text.replace("  out[id] =", calls + "  out[id] =")
    print(text.replace(KERNEL, "".join(stages) + "\n" + KERNEL), end="")


if __name__ == "__main__":
    main()
