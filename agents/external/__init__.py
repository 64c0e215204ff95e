"""Code that users bring: Python classes, programs in any language, and importing them."""
