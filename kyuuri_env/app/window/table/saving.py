"""Keeps a match in the profile: as it goes, and as a replay when it is over."""

import contextlib
from collections import deque
from pathlib import Path

from kyuuri_env.app.online.messages import End
from kyuuri_env.app.profile.unfinished import drop_unfinished, keep_unfinished
from kyuuri_env.app.window.app import App
from kyuuri_env.app.window.channels import Channel
from kyuuri_env.match.replay import Replay


class Autosave:
    def __init__(self, app: App, continued: Replay | None) -> None:
        self._app, self.continued = app, continued
        self.is_saved, self._has_failed = bool(continued), False
        self._latest: deque[Replay] = deque(maxlen=1)  # until the disk has taken it

    def keep(self, so_far: Replay) -> None:
        if not self._has_failed:  # One notice is enough.
            self.is_saved = True
            self._latest.append(so_far)
            self._app.later(self._write, otherwise=self._give_up)

    def _write(self) -> None:
        with contextlib.suppress(IndexError):  # An earlier call has written the latest.
            keep_unfinished(self._app.profile, self._latest.pop(), self.continued)

    def _give_up(self) -> None:
        self.is_saved, self._has_failed = False, True


class ReplaySaver:
    """Writes an `end` message's replay to the profile. A failure can be tried again."""

    def __init__(
        self,
        app: App,
        channel: Channel,
        ending: End,
        *,
        wanted: bool = True,
        continued: Replay | None = None,
    ) -> None:
        self._continued = continued
        self._app, self._channel, self.ending = app, channel, ending
        self.is_wanted, self.was_tried = wanted, not wanted
        self.path: Path | None = None
        self.unlocked: str | None = None
        if wanted:
            self.save()

    def save(self) -> None:
        profile, replay = self._app.profile, self.ending["replay"]

        def keep() -> tuple[Path, str | None]:
            kept = profile.record(finished := Replay.parse(replay))
            drop_unfinished(profile, finished, self._continued)
            return kept

        self._app.later(keep, self._saved, self._failed)

    def _saved(self, result: tuple[Path, str | None]) -> None:
        self.was_tried, (self.path, self.unlocked) = True, result
        if not self._channel.is_local:  # Until it is told, a server sends the replay again.
            self._channel.send({"type": "received", "id": self.ending["replay"]["id"]})

    def _failed(self) -> None:
        self.was_tried = True
