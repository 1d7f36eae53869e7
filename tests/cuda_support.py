"""Runs the GPU's kernels on the CPU, so that all but the launch itself is tested without one."""

import functools

import numba
import pytest
import torch

from kyuuri_env.core.engine.cuda.launcher import Launcher

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


class CpuLauncher(Launcher):
    def __init__(self, device="cpu"):
        self.device = torch.device("cpu")

    def free_bytes(self):
        return 2**30

    def run(self, work, rows, *arguments):
        every_thread(work)(self.converted(rows), self.converted(arguments))

    def array(self, tensor):
        return tensor.numpy()


@functools.cache
def every_thread(work):
    @numba.njit
    def run(rows, arguments):
        for index in range(len(rows) - 1, -1, -1):  # A GPU promises no order.
            work(index, rows, *arguments)

    return run
