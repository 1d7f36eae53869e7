"""Compiles every game's kernels for an H100. It needs the extra `cuda`, but no GPU."""

import types

import click
import numba
import torch

import kyuuri_env
from kyuuri_env.core.cuda.batch import CudaBatch
from kyuuri_env.core.cuda.launcher import Launcher, numba_cuda, thread_of
from kyuuri_env.core.registry import get_game
from kyuuri_scripts.imports import import_option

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
            ptx, _ = numba_cuda().compile_ptx(thread_of(work), signature, cc=CAPABILITY)
            print(f"{self._game} {work.__name__}: {len(ptx.splitlines()):,} lines of PTX")


@click.command(help=__doc__)
@import_option
@click.argument("games", nargs=-1)
def main(games):
    device = types.SimpleNamespace(compute_capability=CAPABILITY)
    numba_cuda().dispatcher.get_current_device = lambda: device
    for name in games or kyuuri_env.registered():
        game = get_game(name)
        batch = CudaBatch(game, 2, [game.options()], 0, launcher=Compiler(name))
        step = batch.reset()
        batch.step_unchecked(batch.sample(), step)
        batch.state()


if __name__ == "__main__":
    main()
