"""Draws size against time, one panel for each case, with both axes logarithmic."""

from __future__ import annotations

import math
from html import escape

from measure import Trace

WIDTH, HEIGHT, MARGIN = 420, 240, 44
COLOURS = {"cushrink": "#1a7f37", "cvise": "#0969da", "shrinkray": "#bc4c00"}


def panel(case: str, traces: dict[str, Trace]) -> str:
    longest = max(10, *(trace.seconds for trace in traces.values()))
    largest = max(size for trace in traces.values() for _, size in trace.sizes)

    def x(seconds: float) -> float:
        return MARGIN + (WIDTH - 2 * MARGIN) * math.log(max(seconds, 1)) / math.log(longest)

    def y(tokens: float) -> float:
        return HEIGHT - MARGIN - (HEIGHT - 2 * MARGIN) * math.log(max(tokens, 10) / 10) / math.log(largest / 10)

    parts = [f'<text x="{MARGIN}" y="24" font-weight="bold">{escape(case)}: tokens against seconds</text>']
    for mark in (10**power for power in range(7)):
        if mark <= longest:
            parts.append(f'<path d="M{x(mark):.0f} {MARGIN}V{HEIGHT - MARGIN}" stroke="#ddd"/>')
            parts.append(f'<text x="{x(mark):.0f}" y="{HEIGHT - MARGIN + 16}" text-anchor="middle">{mark}</text>')
        if 10 <= mark <= largest:
            parts.append(f'<path d="M{MARGIN} {y(mark):.0f}H{WIDTH - MARGIN}" stroke="#ddd"/>')
            parts.append(f'<text x="{MARGIN - 4}" y="{y(mark) + 4:.0f}" text-anchor="end">{mark}</text>')
    for index, (reducer, trace) in enumerate(traces.items()):
        steps = "".join(f"H{x(seconds):.1f}V{y(size):.1f}" for seconds, size in trace.sizes[1:])
        path = f"M{MARGIN} {y(trace.sizes[0][1]):.1f}{steps}H{x(trace.seconds):.1f}"
        parts.append(f'<path d="{path}" fill="none" stroke="{COLOURS[reducer]}" stroke-width="2"/>')
        parts.append(f'<text x="{MARGIN + 90 * index}" y="{HEIGHT - 8}" fill="{COLOURS[reducer]}">{reducer}</text>')
    return "\n".join(parts)


def draw(results: dict[str, dict[str, Trace]]) -> str:
    panels = "\n".join(
        f'<g transform="translate({index % 2 * WIDTH} {index // 2 * HEIGHT})">\n{panel(case, traces)}\n</g>'
        for index, (case, traces) in enumerate(results.items())
    )
    size = f'width="{min(len(results), 2) * WIDTH}" height="{math.ceil(len(results) / 2) * HEIGHT}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">\n'
        f'<rect width="100%" height="100%" fill="white"/>\n{panels}\n</svg>\n'
    )
