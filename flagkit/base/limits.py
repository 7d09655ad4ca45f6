"""The sizes past which input is refused."""

MIB = 1024 * 1024

FILE_BYTES = 4 * MIB
TOML_BYTES = MIB  # This is lower because TOML's values can be counted only after it is parsed.
TOML_KEY_PARTS = 100_000  # This counts the parts of all keys of nine parts or more, which are slow.
DOTENV_BYTES = MIB
DOTENV_LINES = 20_000
DEPTH = 64
VALUES = 500_000
ALIAS_CHARACTERS = 32 * MIB  # This counts the text of a YAML file after its aliases are expanded.
NUMBER_CHARACTERS = 1000

PROBLEMS_SHOWN = 100
SUGGESTIONS = 30  # Each "did you mean" compares a typo with every name, so a load makes only some.
