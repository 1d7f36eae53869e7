"""Online play: the protocol, the server and its ledger, and the client."""
