"""What a game is, what a policy is, and the registry that names the games."""
