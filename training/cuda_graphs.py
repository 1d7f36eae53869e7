"""Replays many small GPU operations as one, since launching each takes longer than it runs."""

import gc
from collections.abc import Callable

import torch

# Kernels are compiled, and libraries take their workspaces, in the first calls.
_PLAIN_CALLS = 3


class Graphed:
    """`work` must read and write only tensors that outlive it, and never wait for the GPU."""

    def __init__(self, work: Callable[[], None], device: torch.device) -> None:
        self._work, self._calls = work, 0
        self._stream, self._graph = torch.cuda.Stream(device), torch.cuda.CUDAGraph()

    def __call__(self) -> None:
        self._calls += 1
        with torch.cuda.device(self._stream.device):
            if self._calls <= _PLAIN_CALLS:
                self._stream.wait_stream(torch.cuda.current_stream())
                with torch.cuda.stream(self._stream):
                    self._work()
                torch.cuda.current_stream().wait_stream(self._stream)
                return
            if self._calls == _PLAIN_CALLS + 1:
                # A dead graph that the collector destroyed during this capture would ruin it.
                gc.collect()
                with torch.cuda.graph(self._graph, stream=self._stream):
                    self._work()
            self._graph.replay()
