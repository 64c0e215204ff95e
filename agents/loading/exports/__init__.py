"""Reading an export, and playing it as an app would."""
