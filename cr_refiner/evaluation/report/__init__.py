"""The paper's tables and figures for one library, as JSON and as a page."""
