"""The front doors: command line, terminal play and speed benchmark."""
