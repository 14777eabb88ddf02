"""Benchmarks of the emulator, and the generator of random kernels."""
