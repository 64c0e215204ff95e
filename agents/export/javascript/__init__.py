"""What an export has for JavaScript: the modules of `js/`, and the data that they need."""
