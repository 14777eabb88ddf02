#!/usr/bin/env python3
"""Runs a command, and prints its time and the peak memory of all its processes together."""

import subprocess
import sys
import time

from measure import INTERVAL, family, megabytes


def main() -> int:
    start = time.monotonic()
    process = subprocess.Popen(sys.argv[1:])
    peak = 0.0
    while process.poll() is None:
        peak = max(peak, sum(map(megabytes, family(process.pid))))
        time.sleep(2 * INTERVAL)
    print(f"{time.monotonic() - start:.1f} s, {peak:.0f} MB")
    return process.returncode


if __name__ == "__main__":
    sys.exit(main())
