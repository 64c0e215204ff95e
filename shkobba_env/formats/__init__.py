"""The game as text and JSON: reading it, checking it, and saying what is wrong with it."""
