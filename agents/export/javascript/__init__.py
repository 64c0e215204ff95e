"""What an export has for JavaScript: the modules of `template/`, and the data that they need."""
