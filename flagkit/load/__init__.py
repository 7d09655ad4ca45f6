"""Turns what the sources give into an instance: parse, then precedence, then build."""
