"""What is known of a class once it has been inspected: its fields, their names and defaults."""
