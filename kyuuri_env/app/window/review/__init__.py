"""Looking back: replays, the coach's review of them, and puzzles from its findings."""
