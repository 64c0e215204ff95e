"""A seat's view of the table, drawn as text or as a picture."""
