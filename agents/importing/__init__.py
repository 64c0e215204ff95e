"""Importing a user's own Python files, each folder with modules of its own."""
