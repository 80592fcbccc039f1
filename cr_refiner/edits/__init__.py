"""Edits: typed operations, the built-in parser, and what an edit asks of a room."""
