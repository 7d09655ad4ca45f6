"""The sizes past which input is refused."""

MIB = 1024 * 1024

FILE_BYTES = 4 * MIB
TOML_BYTES = MIB  # TOML's values can be counted only once it is parsed
TOML_KEY_PARTS = 100_000  # in all keys of nine parts or more, which are slow to parse
DEPTH = 64
VALUES = 500_000
ALIAS_CHARACTERS = 32 * MIB
NUMBER_CHARACTERS = 1000

MANIFEST_BYTES = 32 * MIB
MANIFEST_DEPTH = 128  # the schemas in CustomResourceDefinitions nest deeply
EXPANDED_CHARACTERS = 16 * MIB  # of a container's arguments and variables, after $(VAR)

PROBLEMS_SHOWN = 100
SUGGESTIONS = 30  # each compares a typo with every name
