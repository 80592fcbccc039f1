"""Scores prompts and models on the same cases."""
