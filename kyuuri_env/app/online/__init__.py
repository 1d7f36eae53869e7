"""Online play: the protocol, the server and its database, and the client."""
