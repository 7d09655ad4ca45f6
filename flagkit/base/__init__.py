"""What every stage uses: safe text, problems, locations and the disk.

This module has the rules that all stages share: how large input may be, and what is a secret.
"""

MIB = 1024 * 1024

# Input past these sizes is refused.
MAX_FILE_BYTES = 4 * MIB
MAX_TOML_BYTES = MIB  # This is lower because TOML's values can be counted only after it is parsed.
# TOML's dotted keys of nine parts or more are slow to parse. This counts the parts of all of them.
MAX_TOML_KEY_PARTS = 100_000
MAX_DOTENV_BYTES = MIB
MAX_DOTENV_LINES = 20_000
MAX_DEPTH = 64
MAX_VALUES = 500_000
MAX_ALIAS_CHARACTERS = 32 * MIB  # This counts a YAML file's text after its aliases are expanded.
MAX_NUMBER_CHARACTERS = 1000

MAX_PROBLEMS_SHOWN = 100
# Each "did you mean" compares a typo with every name, so a load makes only some.
MAX_SUGGESTIONS = 30

MASK = "***"  # This is shown in place of a secret.
Span = tuple[int, int]  # Where a secret begins and ends in a text.

# A name that ends in one of these holds a secret. A plain "secret" is not among them, because
# `tls_secret` is the name of a Kubernetes Secret.
SECRET_ENDINGS = (
    "password",
    "passwd",
    "passphrase",
    "token",
    "apikey",
    "secretkey",
    "secretaccesskey",
    "privatekey",
    "clientsecret",
    "authorization",
)


def is_secret_name(name: str) -> bool:
    """Say whether a setting or a map's key of this name is taken to hold a secret."""
    return without_case_or_marks(name).endswith(SECRET_ENDINGS)


def without_case_or_marks(name: str) -> str:
    """Return the form in which a name is compared with the endings."""
    return name.lower().replace("_", "").replace("-", "").replace(".", "")
