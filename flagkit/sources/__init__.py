"""Flags, variables and files. Each yields only what was set, and where."""
