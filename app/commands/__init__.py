"""One module for each command of `shkobba`."""
