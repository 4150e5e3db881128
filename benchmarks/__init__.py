"""Benchmarks. docs/benchmarks.md gives the command and the method of each."""
