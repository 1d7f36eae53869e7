"""Runs the shared step on a CPU: loops, threads, prefetching and vector instructions."""
