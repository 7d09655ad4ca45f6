"""How each declared type is read, written and described."""
