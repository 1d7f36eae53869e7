"""What each move is worth, for `search`, `POLICY+search` and the coach."""
