"""Compiles and links every game's kernels for an H100. It needs the extra `cuda`, but no GPU."""

import functools
import re
import types

import click
import numba
import torch

from kyuuri_env.core.contract.registry import all_games, get_game
from kyuuri_env.core.engine.cuda.batch import CudaBatch
from kyuuri_env.core.engine.cuda.launcher import Launcher, kernel_of, numba_cuda
from kyuuri_scripts.arguments import import_option

CAPABILITY = (9, 0)


class Compiler(Launcher):
    """Compiles each kernel for the arguments that a batch gives it, and runs none."""

    def __init__(self, game):
        self.device, self._game, self._compiled = torch.device("cpu"), game, set()

    def free_bytes(self):
        return 2**30

    def array(self, tensor):
        return tensor.numpy()

    def run(self, work, rows, *arguments):
        if work not in self._compiled:
            self._compiled.add(work)
            signature = tuple(numba.typeof(self.converted(each)) for each in (rows, arguments))
            print(f"{self._game} {work.__name__}: {linked(work, signature)}", flush=True)


@functools.cache  # The versions of a game may share their rules.
def linked(work, signature):
    """All that a first launch does before it needs the driver. Too many constants fail here."""
    jitted = kernel_of(work)
    kernel = numba_cuda().dispatcher._Kernel(jitted.py_func, signature, **jitted.targetoptions)
    ptx, cubin = kernel.inspect_asm(CAPABILITY), kernel.library.get_cubin(CAPABILITY)
    constants = sum(map(int, re.findall(r"\.const \.align \d+ \.b8 \S+\[(\d+)\]", ptx)))
    return (
        f"{len(ptx.splitlines()):,} lines of PTX, {len(cubin.code):,} bytes linked,"
        f" {constants:,} of 65,536 bytes of constants"
    )


@click.command(help=__doc__)
@import_option
@click.argument("games", nargs=-1)
def main(games):
    device = types.SimpleNamespace(compute_capability=CAPABILITY)
    numba_cuda().dispatcher.get_current_device = lambda: device
    context = types.SimpleNamespace(device=device)
    numba_cuda().codegen.devices = types.SimpleNamespace(get_context=lambda: context)
    for game in map(get_game, games) if games else all_games():
        batch = CudaBatch(game, 2, [game.options.parse({})], 0, launcher=Compiler(game.id))
        step = batch.reset()
        batch.step_unchecked(batch.sample(), step)
        batch.state()


if __name__ == "__main__":
    main()
