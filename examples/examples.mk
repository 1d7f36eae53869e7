# Each example runs in an environment of its own.
