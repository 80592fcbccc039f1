"""Rooms and their objects: the native format, the vocabulary, geometry and captions."""
