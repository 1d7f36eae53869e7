"""One match between people and policies, for the window and the server alike; and its replay."""
