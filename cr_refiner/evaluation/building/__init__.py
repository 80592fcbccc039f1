"""The seven phases that turn a library into a benchmark."""
