"""Flags, variables and files. Each source says what was given and where, and parses no value."""
