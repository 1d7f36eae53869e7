"""Draws views, for the window and for `render_mode`. All artwork is drawn by this code."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
