"""What is kept for the person at this computer: settings, unlocks, history and replays."""
