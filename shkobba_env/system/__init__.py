"""What every command needs of the operating system: files, locks, signals, streams and text."""
