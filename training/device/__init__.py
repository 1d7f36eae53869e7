"""Where training runs: the device, its memory, and the processes that share a run."""
