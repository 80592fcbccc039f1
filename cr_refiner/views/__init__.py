"""Floor plans and HTML pages."""
