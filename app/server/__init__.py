"""Serving an agent to another program, in lines of JSON. docs/server.md has the protocol."""
