#!/usr/bin/env python3
"""Runs cushrink on the cases of corpus/ and compares each report with corpus/expected.json.

Exits 0 if every verdict is the expected one, 1 if one is not, and 77 if every case needs a GPU and there is none.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).resolve().parent.parent / "corpus"
ROW = "{:<19} {:<8} {:<15} {:<25} {:<22} {:>13} {:>6} {:>6} {:>7}  {}"
# They make over half of all candidates, and gain the last few tokens.
POLISHING_PASSES = (
    "remove-brackets remove-items remove-lines remove-list-items remove-tokens replace-by-deep-operand "
    "replace-by-variable shrink-equal-literals shrink-literals sweep-literals unwrap-braces "
    "vary-operands vary-operators"
).split()
Report = dict[str, Any]


@dataclass
class Case:
    name: str
    input: str
    divergence: list[str]
    cause: str
    options: list[str] = field(default_factory=list)
    stage: str | None = None
    file: str | None = None
    lines: list[int] = field(default_factory=list)
    fixes: dict[str, str] = field(default_factory=dict)
    needs_gpu: bool = False

    @property
    def folder(self) -> Path:
        return CORPUS / self.name


def wrong_cause(case: Case, report: Report) -> list[str]:
    cause = report["cause"]
    if (cause["kind"], cause["stage"]) == (case.cause, case.stage):
        return []
    return [f"expected {case.cause} {case.stage or ''}".strip()]


def wrong_verdict(case: Case, report: Report) -> list[str]:
    problems = wrong_cause(case, report)
    if report["divergence"]["kind"] not in case.divergence:
        problems.append("expected divergence " + " or ".join(case.divergence))
    cause = report["cause"]
    if case.file and not (str(cause["file"]).endswith(case.file) and cause["line"] in case.lines):
        problems.append(f"expected {case.file} {case.lines}")
    return problems


def wrong_advice(case: Case, report: Report) -> list[str]:
    problems = wrong_verdict(case, report)
    offered = {fix["summary"]: "removes" if fix["removes_fault"] else "hides" for fix in report["cause"]["fixes"]}
    problems += [f"expected that '{fix}' {effect} it" for fix, effect in case.fixes.items() - offered.items()]
    for fix in report["cause"]["fixes"]:
        command = ["patch", "--dry-run", "--force", "--fuzz=0", "-p1", "-d", str(case.folder)]
        if subprocess.run(command, input=fix["patch"], text=True, capture_output=True, check=False).returncode != 0:
            problems.append(f"the patch of '{fix['summary']}' does not apply")
    return problems


def wrong_reduction(case: Case, report: Report) -> list[str]:
    problems = wrong_advice(case, report)
    if not report["verified"]:
        problems.append("not verified")
    if report["size"]["after"]["tokens"] >= report["size"]["before"]["tokens"]:
        problems.append("no smaller")
    return problems


def wrong_twin(_: Case, report: Report) -> list[str]:
    clean = report["divergence"]["kind"] == "none" and report["cause"]["kind"] == "unknown"
    return [] if clean else ["expected no divergence and no finding"]


JUDGES = {"check": wrong_advice, "reduce": wrong_reduction, "recheck": wrong_cause, "twin": wrong_twin}


def cells(report: Report) -> list[str]:
    cause, size = report["cause"], report["size"]
    before, after = size["before"], size["after"]
    return [
        report["divergence"]["kind"],
        " ".join(filter(None, [cause["kind"], cause["stage"]])),
        f"{Path(cause['file']).name}:{cause['line']}" if cause["file"] else "",
        f"{before['tokens']} -> {after['tokens']}" if after != before else str(before["tokens"]),
        str(after.get("device_tokens") or ""),
        str(after["lines"]),
    ]


def input_for(case: Case, step: str, results: Path) -> Path | None:
    """What the step runs on, or None if the case has no such step."""
    if step == "recheck":
        reproducer = results / "reduce" / "repro.cu"
        return reproducer if reproducer.exists() else None
    if step != "twin":
        return case.folder / case.input
    correction = case.folder / "corrected.patch"
    if not correction.exists():
        return None
    copy = shutil.copytree(case.folder, results / "corrected")
    subprocess.run(["patch", "--quiet", "-p1", "-d", copy, "-i", correction], check=True)
    return Path(copy) / case.input


def run_step(case: Case, step: str, results: Path, arguments: argparse.Namespace) -> bool:
    source = input_for(case, step, results)
    if source is None:
        return True
    command = [arguments.binary, "reduce" if step == "reduce" else "check", str(source), "--json"]
    command += ["-o", str(results / step), "--device", arguments.device]
    if step == "reduce" and arguments.time_limit:
        command += ["--time-limit", arguments.time_limit]
    if step == "reduce" and arguments.rough:
        command += [f"--remove-pass={name}" for name in POLISHING_PASSES]
    command += [option.replace("{case}", str(case.folder)) for option in case.options]
    start = time.monotonic()
    run = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    seconds = f"{time.monotonic() - start:.1f}"
    (results / f"{step}.log").write_text(run.stderr)
    if run.returncode in (0, 1) and run.stdout:
        report = json.loads(run.stdout)
        found, problems = cells(report), JUDGES[step](case, report)
    else:
        found, problems = [""] * 6, [f"exit {run.returncode}: {run.stderr.strip()[-300:]}"]
    print(ROW.format(case.name, step, *found, seconds, "; ".join(problems) or "ok"), flush=True)
    return not problems


def has_gpu() -> bool:
    tool = shutil.which("nvidia-smi")
    return bool(tool) and subprocess.run([str(tool), "-L"], capture_output=True, check=False).returncode == 0


def parse_arguments(names: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the cushrink to run")
    parser.add_argument("cases", nargs="*", default=names, help="default: all")
    parser.add_argument(
        "--steps",
        default=",".join(JUDGES),
        help="check the case, reduce it, recheck the reproducer, check the corrected twin (default: %(default)s)",
    )
    parser.add_argument("--device", choices=["gpu", "emulator"], default="gpu" if has_gpu() else "emulator")
    parser.add_argument("--time-limit", help="for each reduction, such as 90s")
    parser.add_argument("--rough", action="store_true", help="leave out the passes that only polish")
    parser.add_argument("-o", "--output", type=Path, help="a new folder that keeps the reports and logs")
    arguments = parser.parse_intermixed_args()
    for unknown in (set(arguments.cases) - set(names)) | (set(arguments.steps.split(",")) - set(JUDGES)):
        parser.error(f"there is no case or step called {unknown}")
    return arguments


def main() -> int:
    expected = json.loads((CORPUS / "expected.json").read_text())["cases"]
    arguments = parse_arguments(list(expected))
    print(ROW.format("case", "step", "divergence", "cause", "line", "tokens", "device", "lines", "seconds", "result"))
    passed = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.cases:
            case = Case(name, **expected[name])
            if case.needs_gpu and arguments.device != "gpu":
                print(ROW.format(name, *[""] * 8, "skipped: needs a GPU"))
                continue
            results = (arguments.output or Path(scratch)).resolve() / name
            results.mkdir(parents=True)
            passed += [run_step(case, step, results, arguments) for step in arguments.steps.split(",")]
    if not passed:
        return 77
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
