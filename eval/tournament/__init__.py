"""Round robins among agent specs, on all cores, and their results."""
