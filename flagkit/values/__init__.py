"""Types: how each is read from text or a file, and written back."""
