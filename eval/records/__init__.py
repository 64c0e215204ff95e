"""Game records: writing them, playing them again, and grading their moves."""
