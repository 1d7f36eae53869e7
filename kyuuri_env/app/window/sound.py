"""The mixer, and the effects, which are computed. Without a sound device all is silent."""

import functools

import numpy as np
import pygame
from numpy.typing import NDArray

from kyuuri_env.app.voice.bank import RATE
from kyuuri_env.render.screen import quietly

Samples = NDArray[np.floating]

_BUFFER = 128  # samples; this is how late a sound may start
_LONGEST_VERSE_SECONDS = 20

# Notes as (start in ms, hertz, ms to die away). At 0 Hz it is a burst of noise.
_EFFECTS: dict[str, list[tuple[int, float, int]]] = {
    "click": [(0, 880, 14)],
    "card": [(0, 0, 14), (0, 170, 25)],
    "deal": [(70 * card, 0, 9) for card in range(6)],
    "trick": [(0, 660, 50), (70, 880, 60)],
    "penalty": [(0, 392, 90), (150, 330, 90), (300, 247, 200)],
    "out": [(0, 220, 120), (200, 185, 120), (400, 147, 300)],
    "call": [(0, 440, 45), (0, 0, 6)],
    "reveal": [(0, 660, 110), (0, 0, 16)],
    "sweep": [(0, 0, 70)],
    "foul": [(0, 155, 110), (0, 165, 110)],
    "win": [(0, 523, 120), (130, 659, 120), (260, 784, 120), (390, 1047, 330)],
    "lose": [(0, 440, 150), (220, 349, 280)],
}


@functools.cache
def _effect(name: str) -> Samples:
    notes = _EFFECTS[name]
    wave = np.zeros(max(start + 5 * decay for start, _, decay in notes) * RATE // 1000 + 2)
    for start, hertz, decay in notes:
        seconds = np.arange(5 * decay * RATE // 1000) / RATE
        noise = np.random.default_rng(start).uniform(-1, 1, len(seconds))
        tone = np.sin(2 * np.pi * hertz * seconds) if hertz else noise
        wave[start * RATE // 1000 :][: len(tone)] += 0.2 * tone * np.exp(-1000 * seconds / decay)
    return wave


class Speaker:
    def __init__(self) -> None:
        self.volume = 1.0
        self._verse: pygame.mixer.Sound | None = None
        try:
            with quietly():
                pygame.mixer.init(RATE, -16, 1, _BUFFER, allowedchanges=0)
            pygame.mixer.set_num_channels(16)
        except (pygame.error, NotImplementedError):
            self.works = False
        else:
            self.works = True

    def effect(self, name: str) -> None:
        if self.works and self.volume:
            pygame.mixer.Sound(buffer=self._scaled(_effect(name)).tobytes()).play()

    def speak(self, samples: Samples, at: int = 0) -> None:
        """Begins a verse, or writes more of it `at` that many samples from its beginning.

        The verse is one sound that is filled in while it plays, so its pieces join without a gap.
        pygame's own queue of sounds can crash when a sound ends just as the next is added.
        """
        if self.works and not at:
            length = max(len(samples), _LONGEST_VERSE_SECONDS * RATE)
            self._verse = pygame.mixer.Sound(buffer=np.zeros(length, np.int16).tobytes())
        if self._verse:
            room = pygame.sndarray.samples(self._verse)[at:][: len(samples)]
            room[:] = self._scaled(samples[: len(room)])
            if not at:
                self._verse.play()

    def _scaled(self, samples: Samples) -> NDArray[np.int16]:
        """They lie between -1 and 1."""
        return np.asarray(np.clip(samples * (self.volume * 32767), -32767, 32767), np.int16)

    def pause(self, paused: bool) -> None:
        if self.works:
            (pygame.mixer.pause if paused else pygame.mixer.unpause)()

    def hush(self) -> None:
        if self.works:
            pygame.mixer.stop()

    def close(self) -> None:
        if self.works:
            pygame.mixer.quit()
