"""Trained policies: our perceptron, its critic, users' models, and their files."""
