"""The designer's conversation and the two drivers of it."""
