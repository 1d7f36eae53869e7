"""Karuta's readers: the synthetic voices, and the recordings of real ones."""
