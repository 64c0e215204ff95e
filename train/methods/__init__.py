"""The training methods, each a subclass of `Method`."""
