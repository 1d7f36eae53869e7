"""The games behind other libraries' interfaces. No adapter knows which game it runs."""
