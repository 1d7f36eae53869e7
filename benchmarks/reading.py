"""Measures the synthetic readers, and plots one beside a real reader's figures.

PYTHONPATH=tests python benchmarks/reading.py
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from waveforms import HOP_MS, audible_seconds, decibels, falls, semitones, sung

from kyuuri_env.match.karuta.reading import VOICES, SyntheticReading

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "reading.png"
SHOWN_POEM = 2
REAL = {"color": "tab:orange", "alpha": 0.3, "linewidth": 0}
# A real reader's: when the verse ends, and when its last phrase begins.
REAL_VERSES = {"Upper": ((6.8, 7.8), 4.0), "Lower": ((8.1, 8.7), 3.0)}


def verses(reader, poem):
    reading = SyntheticReading(reader)
    return [sung(reader, each) for each in (reading.upper(poem), reading.lead_in(poem))]


def span(values, digits=1):
    return f"{min(values):.{digits}f} to {max(values):.{digits}f}"


def measure(reader):
    uppers, lowers = zip(*(verses(reader, poem) for poem in range(1, 101, 9)), strict=True)
    pitch = np.array([semitones(each, VOICES[reader].pitch_hz)[:650] for each in uppers])
    held = pitch[:, 570:650]
    print(
        f"{reader}: upper {span([*map(audible_seconds, uppers)])} s,"
        f" lower {span([*map(audible_seconds, lowers)])} s,"
        f" falls {span([*map(falls, uppers)], 0)} (median {np.median([*map(falls, uppers)])}),"
        f" glide from {np.median(np.nanmin(pitch[:, :20], axis=1)):.1f},"
        f" dip to {np.median(np.nanmin(pitch[:, 400:420], axis=1)):.1f},"
        f" vibrato ±{np.nanmedian(np.nanmax(held, axis=1) - np.nanmin(held, axis=1)) / 2:.2f}"
    )


def plot():
    figure = Figure(figsize=(11, 5), layout="constrained")
    columns = figure.subplots(2, 2, sharex="col", sharey="row").T
    for (pitch, level), name, samples in zip(
        columns, REAL_VERSES, verses("sakura", SHOWN_POEM), strict=True
    ):
        (end, turn), levels = REAL_VERSES[name], decibels(samples)
        seconds = np.arange(len(levels)) * HOP_MS / 1000
        pitch.plot(seconds, semitones(samples, VOICES["sakura"].pitch_hz), label="Sakura")
        pitch.fill_between([0, 0.2], -12, -8, label="A real reader", **REAL)
        pitch.fill_between([turn - 0.1, turn + 0.3], -10, -8, **REAL)
        pitch.fill_between([0, end[1]], -1, 1, **REAL)
        pitch.set(title=f"{name} verse of poem {SHOWN_POEM}")
        level.plot(seconds, levels)
        level.fill_between(end, -32, -28, **REAL)
        level.set(xlabel="Seconds", ylim=(-45, 3))
    columns[0, 0].set(ylabel="Semitones from 262 Hz")
    columns[0, 1].set(ylabel="Decibels from the peak")
    columns[1, 0].legend(loc="lower right")
    figure.savefig(PICTURE, dpi=90)


if __name__ == "__main__":
    plot()
    for each in VOICES:
        measure(each)
