"""Text to nodes and back: YAML, TOML, JSON and CSV."""
