"""Models, which give each legal move a logit and a value, and the files that store them."""
