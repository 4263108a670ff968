"""Measures the figures in docs/benchmarks.md. `make bench` runs them all."""
