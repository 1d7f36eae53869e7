"""The window, the server and the profile: the parts for players, which research never needs."""
