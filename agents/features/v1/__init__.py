"""Version 1 of the features: those of version 0, and a look at the next few moves."""
