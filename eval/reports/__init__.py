"""Results as pages, JSON and CSV."""
