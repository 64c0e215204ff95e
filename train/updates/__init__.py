"""One update: dealing, playing, and a step of the learner."""
