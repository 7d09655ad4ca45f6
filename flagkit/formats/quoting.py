"""Marks the text whose quotes matter when it is written to a file."""

# In a chart's templates, Helm runs what follows `{{`, and deletes the text `<no value>`. This
# matches one character of each.
HELM_MARK = r"(?<=\{)\{|<(?=no value>)"


class Quoted(str):
    """Text that must be written in quotes, or a union would read it as another member."""


class Bare(str):
    """Text that must be written without quotes, or a union would read it as a `str`."""
