"""The stored index, and exact search over it."""
