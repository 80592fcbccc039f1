"""Structured-output chains on any chat model."""
