"""One training step of about 10,000 launches on 10 GB of device memory, with one Triton kernel of the user's own."""

# PyTorch and Triton are only where this runs, so the linter does not know their types.
# mypy: disable-error-code="import-not-found, misc"

import time

import torch
import triton
import triton.language as tl

LAYERS, WIDTH, BATCH = 1100, 1024, 512


@triton.jit
def clip(values, limit, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]  # noqa: N803
    at = values + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(at, tl.clamp(tl.load(at), -limit, limit))


def main() -> None:
    with torch.device("cuda"):
        layers = torch.nn.ModuleList(torch.nn.Linear(WIDTH, WIDTH) for _ in range(LAYERS))
        x = torch.randn(BATCH, WIDTH)
    start = time.perf_counter()
    for layer in layers:
        x = x + 0.01 * torch.tanh(layer(x))
    x.square().mean().backward()
    for weights in layers.parameters():
        clip[(weights.numel() // WIDTH,)](weights.grad, 1.0, WIDTH)
        weights.data -= weights.grad
    torch.cuda.synchronize()
    print(f"step: {time.perf_counter() - start:.2f} s, {torch.cuda.max_memory_allocated() / 1e9:.1f} GB")


main()
