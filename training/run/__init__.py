"""What a run keeps on disk: its settings, its checkpoints and its metrics."""
