"""Methods, and how they are scored on a benchmark."""
