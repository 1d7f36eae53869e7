"""Invented casual players, in families whose members differ by random traits.

`crowd` mixes some of a game's families, and `strangers` others. No shipped policy may meet
`strangers` in training or in selection, and they must never change: a test holds their games.
"""
