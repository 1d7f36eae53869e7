"""A player's own clock for the poem being read."""

from kyuuri_env.match.karuta.types import LiveView


class VerseClock:
    """Touches are timed from the start of the player's own playback, however late that is."""

    def __init__(self) -> None:
        self._of: tuple[str, int] | None = None
        self.start = 0.0  # of the upper verse, or the end of memorizing

    def see(self, view: LiveView, arrived: float) -> bool:
        """True if this view opens a poem or a countdown."""
        if view["stage"] not in ("reading", "memorize"):
            return False
        of, start = (view["stage"], len(view["read"])), arrived - view["ms"]
        is_new, self._of = of != self._of, of
        # The message that came quickest sets the clock, until the verse is under way.
        if is_new or (not view["heard"] and start < self.start):
            self.start = start
        return is_new
