#!/usr/bin/env python3
"""Runs cushrink, C-Vise and shrinkray in turn on the same cases, cores and time limit. See docs/benchmark.md."""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from chart import draw
from measure import Trace, count_tokens, watch

HERE = Path(__file__).resolve().parent
TESTS = HERE / "tests"
CORPUS = HERE.parent.parent / "corpus"
REDUCERS = ("cushrink", "cvise", "shrinkray")
ROW = "{:<15} {:<10} {:>7} {:>6} {:>8} {:>9} {:>13} {:>8} {:>9}  {}"


@dataclass
class Case:
    source: Path
    test: Path
    cause: str = ""  # cushrink's verdict on a CUDA case, which it reduces without the script.
    flags: tuple[str, ...] = ()


CASES = {
    "ledger": Case(HERE / "samples/ledger.cpp", TESTS / "ledger.sh"),
    "routes": Case(HERE / "samples/routes.cpp", TESTS / "routes.sh"),
    "crash-ptxas": Case(CORPUS / "crash-ptxas/preview.cu", TESTS / "crash-ptxas.sh", "compiler-crash"),
    "crash-frontend": Case(
        CORPUS / "crash-frontend/contacts.cu", TESTS / "crash-frontend.sh", "compiler-crash", ("--", "-std=c++20")
    ),
    "random-220": Case(CORPUS / "random-220/mix.cu", TESTS / "random-220.sh", "miscompile"),
}


def case_named(name: str) -> tuple[str, Case]:
    if name in CASES:
        return name, CASES[name]
    folder = Path(name).resolve()
    if not ((folder / "case.cpp").is_file() and (folder / "test.sh").is_file()):
        raise argparse.ArgumentTypeError(f"{name} is no case, nor a folder with case.cpp and test.sh")
    return folder.name, Case(folder / "case.cpp", folder / "test.sh")


@dataclass
class Result:
    trace: Trace
    candidates: int | None
    same_bug: bool


def has_the_bug(case: Case, result: Path, folder: Path, cushrink: str) -> bool:
    """The script accepts it. A miscompile must also still be one, and not undefined behaviour."""
    folder.mkdir()
    shutil.copy(result, folder / "case.cpp")
    if subprocess.run(case.test, cwd=folder, check=False).returncode != 0:
        return False
    if case.cause != "miscompile":
        return True
    source = shutil.copy(result, folder / "case.cu")
    check = subprocess.run([cushrink, "check", source, "--json"], capture_output=True, check=False)
    return check.returncode == 0 and json.loads(check.stdout)["cause"]["kind"] == "miscompile"


def run(name: str, case: Case, reducer: str, options: argparse.Namespace) -> Result:
    folder, jobs = options.output / name / reducer, str(options.jobs)
    folder.mkdir(parents=True)
    # The peers' C++ passes go by the file's suffix.
    result = Path(shutil.copy(case.source, folder / "case.cpp"))
    calls, test = folder / "calls", folder / "test.sh"
    script = shlex.quote(str(case.test))
    test.write_text(f"#!/bin/sh\nprintf . >>{shlex.quote(str(calls))}\nexec {script}\n")
    test.chmod(0o755)
    program = getattr(options, reducer)
    command = [program, "--n", jobs, str(test), result.name]
    if reducer == "shrinkray":
        plain = ["--ui=basic", "--input-type=basename", "--no-history", "--no-llm"]
        command = [program, "--parallelism", jobs, *plain, str(test), result.name]
    if reducer == "cushrink" and case.cause:
        command = [program, "reduce", str(case.source), "-j", jobs, "-o", "out", *case.flags]
        result = folder / "out/repro.cu"

    trace = watch(command, folder, result, count_tokens(case.source), options.seconds)
    candidates = calls.stat().st_size if calls.exists() else None
    if (report := folder / "out/report.json").exists():
        candidates = json.loads(report.read_text())["candidates"]["proposed"]
    return Result(trace, candidates, result.exists() and has_the_bug(case, result, folder / "last", options.cushrink))


def print_rows(name: str, results: dict[str, Result]) -> None:
    for reducer, result in results.items():
        trace, size = result.trace, result.trace.sizes[-1][1]
        ours = results["cushrink"].trace.time_to(size) if "cushrink" in results else None
        reached = f"{trace.sizes[-1][0]:.1f}", "-" if ours is None else f"{ours:.1f}"
        rate = "-" if result.candidates is None else f"{result.candidates / trace.seconds:.1f}"
        ending = f"{trace.seconds:.0f}" + ("" if trace.finished else "+")
        memory, bug = f"{trace.peak_megabytes:.0f}", "yes" if result.same_bug else "no"
        print(ROW.format(name, reducer, size, ending, *reached, rate, memory, bug, "").rstrip(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases",
        nargs="*",
        type=case_named,
        default=list(CASES.items())[:-1],
        help=f"of {', '.join(CASES)} (which needs a GPU), or folders with a case.cpp and its test.sh",
    )
    parser.add_argument("--seconds", type=float, default=570, help="the time limit of each run")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--reducers", type=lambda text: text.split(","), default=REDUCERS)
    parser.add_argument("--output", type=lambda text: Path(text).resolve(), default="peers-out", help="a new folder")
    for reducer in REDUCERS:
        parser.add_argument(
            f"--{reducer}", type=lambda text: os.path.abspath(shutil.which(text) or text), default=reducer
        )
    options = parser.parse_args()

    print(
        ROW.format("case", "reducer", "tokens", "end/s", "at/s", "ours at/s", "candidates/s", "peak MB", "same bug", "")
    )
    results: dict[str, dict[str, Result]] = {}
    for name, case in options.cases:
        results[name] = {reducer: run(name, case, reducer, options) for reducer in options.reducers}
        print_rows(name, results[name])
    traces = {name: {reducer: one.trace for reducer, one in runs.items()} for name, runs in results.items()}
    (options.output / "sizes.svg").write_text(draw(traces))
    (options.output / "results.json").write_text(json.dumps({"format": 1, "cases": results}, default=asdict))


if __name__ == "__main__":
    main()
