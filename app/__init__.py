"""The command line: its commands, what they show in a terminal, and the server."""
