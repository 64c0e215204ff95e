"""Training in several processes, on one host or many."""
