"""The shipped training configs, as package data."""
