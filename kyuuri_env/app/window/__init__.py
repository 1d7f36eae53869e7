"""The window: scenes, input and sound. It draws views and sends moves, and holds no rule."""

import kyuuri_env.render  # noqa: F401 (first, to keep pygame from printing a greeting)
