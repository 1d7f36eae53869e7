"""Search on top of a network: what each move is worth, for `POLICY+search` and the coach."""
