"""The `flagkit` command."""
