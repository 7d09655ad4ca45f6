"""Finds the passwords in a URL, in a DSN (a database's connection string) and in `name=value`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from flagkit.base import MASK, SECRET_ENDINGS, Span, is_secret_name, without_case_or_marks

# Connection strings also use these names.
_SECRET_ENDINGS_IN_TEXT = (*SECRET_ENDINGS, "pwd", "accountkey", "sharedaccesskey")

# Under these schemes a path often holds an "@", so `host:5000/image@v1` has a port. Under the
# others, `app:12/x@db` has a password.
_AT_IN_PATHS = ("http", "https", "ws", "wss", "oci", "docker", "git", "ssh")

# A password may hold "://" too. Another URL begins only with a separator and a plausible scheme.
_NEXT_URL = r"""[\s,;"'=(\[](?:[a-z][a-z0-9+.:-]{1,40}|[A-Z]{2,10})://"""


def find_passwords(text: str, only_before_hosts: bool) -> list[Span]:
    """Return where the passwords are. The spans may overlap."""
    spans: list[Span] = []
    if "@" in text:
        spans += _in_urls(text)
        spans += _in_go_dsn(text)
        spans += _in_bare_dsn(text)
    if only_before_hosts:
        return [(start, end) for start, end in spans if text[start - 1] == ":"]
    if "=" in text or ":" in text:
        spans += _in_pairs(text)
    return spans


def _in_urls(text: str) -> Iterator[Span]:
    """Find `scheme://user:password@host`, and the token in `https://TOKEN@host`."""
    at = 0
    while (scheme_end := text.find("://", at)) >= 0:
        start = scheme_end + len("://")
        next_url = re.compile(_NEXT_URL).search(text, start)
        at = next_url.start() if next_url else len(text)
        # Only the end of the scheme matters, as in git+https.
        scheme = text[max(scheme_end - 10, 0) : scheme_end].lower()
        if span := _in_url(scheme, text[start:at]):
            yield start + span[0], start + span[1]


def _in_url(scheme: str, rest: str) -> Span | None:
    """Find the password in `rest`, which is what follows "://" in one URL."""
    if rest.startswith(f"{MASK}@") or re.match(rf"[^\s:/]*:{re.escape(MASK)}@", rest):
        return None  # It is masked already.
    user = re.match(r"[^\s:/?#\[]*:", rest)
    if user and not _begins_with_a_port(scheme, rest[user.end() :]):
        # The password runs to the last "@" before a host, because people do not escape theirs.
        password = re.compile(r"(?s).+(?=@(?!sha256:|\s))").match(rest, user.end())
        if password:
            return password.span()
    # Other schemes have user names that are no secret, as in ssh://git@host.
    if not scheme.endswith(("http", "https")):
        return None
    token = re.match(r"[^\s/?#]+(?=@)", rest)
    return token.span() if token else None


def _begins_with_a_port(scheme: str, text: str) -> bool:
    """Say whether what follows the first colon of a URL is a port, and not a password."""
    if re.match(r"[0-9]{1,5}[?;][\w.-]{1,60}=", text):  # Options follow it.
        return True
    if scheme.endswith(_AT_IN_PATHS):
        return bool(re.match(r"""[0-9]{1,5}(?:/|["'][\s,\]])""", text))
    # A database may have several hosts, and an "@" in its query.
    return bool(re.match(r"""[0-9]{1,5}(?:,[\w.-]+:[0-9]+)*(?:["'][\s,\]]|/[^@?]*\?)""", text))


def _in_go_dsn(text: str) -> Iterator[Span]:
    """Find `user:password@tcp(host)/db`, which is how Go's MySQL driver takes a DSN."""
    hosts = [host.start() for host in re.finditer(r"@(?:tcp[46]?|unix|cloudsql[\w-]*)?\(", text)]
    done = 0
    for host in hosts:
        user = re.compile(r"\w:(?!//)|^:").search(text, done, host)
        if user and text[user.end() : host] not in ("", MASK):
            yield user.end(), host
        done = host


def _in_bare_dsn(text: str) -> Iterator[Span]:
    """Find `user:password@host/db`, and Oracle's `user/password@host:1521/db`.

    Images and mail addresses look much the same, so the DSN must be at the start of the text.
    """
    user_name = r"(?!mailto:|sips?:|jdbc:)[\w.-]{1,100}:(?!//|\s)"
    plain = re.match(rf"(?s){user_name}(.+)@(?!sha256:)(?:/|[\w.-]{{1,253}}(?::[0-9]|/))", text)
    if plain and "://" not in text and plain[1] != MASK:
        yield plain.span(1)
    oracle = r"(?s)(?:jdbc:oracle:thin:)?\w{1,100}/(.+)@(?://)?(?!sha256:)[\w.-]{1,253}:[0-9]+[/:]"
    found = re.match(oracle, text)
    if found and found[1] != MASK:
        yield found.span(1)


def _in_pairs(text: str) -> Iterator[Span]:
    """Find `password=x` in a query or a DSN, `"password": "x"` in JSON, and a header's token."""
    folded = without_case_or_marks(text)
    if not any(ending in folded for ending in _SECRET_ENDINGS_IN_TEXT):
        return
    # A dash tells a header's name from the start of a sentence, as in "password: too short".
    header = re.match(r"(\w+(?:-\w+)+):[ ]*(?=\S)", text[:200])
    if header and is_secret_name(header[1]) and text[header.end() :] != MASK:
        yield header.end(), len(text)
    # This matches a name and what leads to its value: `a=`, `a = `, `"a": ` or `a: Bearer `.
    pairs = (
        r"""(?i)(?<![\w.-])([\w.-]+)(?:\]?=|[ ]=[ ]?|["']:\s*(?=["'])|:\s*(?:Bearer|Basic)[ ])"""
    )
    at = 0
    while pair := re.compile(pairs).search(text, at):
        at = pair.end()
        if without_case_or_marks(pair[1]).endswith(_SECRET_ENDINGS_IN_TEXT):
            before = text[max(pair.start() - 10, 0) : pair.start()]
            start = pair.end()
            at = _end_of_value(text, start, before)
            if text[start:at].strip("\"'") not in ("", MASK):
                yield start, at


def _end_of_value(text: str, start: int, before: str) -> int:
    """What stands `before` the name tells the DSN's style, and so what ends the value."""

    def first(pattern: str, at: int) -> int:
        """Return where the pattern next matches, or the end of the text."""
        found = re.compile(pattern).search(text, at)
        return found.start() if found else len(text)

    if re.compile(rf"""{re.escape(MASK)}(?![^\s&;,"'])""").match(text, start):
        return start + len(MASK)  # It is masked already.
    if before.endswith(("?", "&")):
        return first(r"&(?=[\w.%-]+=|$)", start)
    # The text may be a DSN of either style, so quotes only tell where the value cannot end yet.
    in_quotes = r"""(?s)'(?:\\.|''|[^'\\])*'|"(?:\\.|""|[^"\\])*"|\{(?:\}\}|[^}])*\}"""
    quoted = re.compile(in_quotes).match(text, start)
    after = quoted.end() if quoted else start
    if quoted and (after == len(text) or text[after] in " ,;}\n"):
        return after
    next_after_semicolon = r";\s*(?:[\w .-]{1,60}=|$)"
    next_after_space = r"(?<!\\)\s[\w.-]{1,60} ?="
    if before.rstrip().endswith(";"):
        return first(next_after_semicolon, after)
    if before.endswith(" "):
        return first(next_after_space, after)
    # It is the first pair. If both styles find an end, the later one is safe.
    ends = [first(next_after_semicolon, after), first(next_after_space, after)]
    return max((end for end in ends if end < len(text)), default=len(text))
