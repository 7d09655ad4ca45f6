"""A foreign type, which cattrs hooks read and write: the standard library's parsed URL."""

from urllib.parse import SplitResult, urlsplit

import attrs

from flagkit import FlagSet, make_converter


def read_url(text: object, _: type) -> SplitResult:
    """flagkit reports a ValueError with the flag, variable or line that the text came from."""
    url = urlsplit(text) if isinstance(text, str) else None
    if url is None or url.scheme not in ("http", "https") or not url.hostname:
        raise ValueError("not a URL; write https://host/path")
    return url


def write_url(url: SplitResult) -> str:
    """str() would give `SplitResult(scheme=...)`, and a dump with that could not be loaded."""
    return url.geturl()


# The hooks serve wherever the type is: in a field, in a list or in a map.
converter = make_converter()
converter.register_structure_hook(SplitResult, read_url)
converter.register_unstructure_hook(SplitResult, write_url)


@attrs.frozen
class Args:
    """Point the images of new pods at nearby mirrors."""

    fallback: SplitResult = urlsplit("https://registry.example.com/cache")
    """The mirror for a registry that has none of its own."""

    mirrors: dict[str, list[SplitResult]] = attrs.Factory(dict)
    """The mirrors of each registry, from the best to the worst."""


flags = FlagSet(Args, "image-mirrors", cattrs_converter=converter)


def main() -> None:
    args = flags.parse()
    for image in ("docker.io/library/nginx:1.27", "quay.io/cilium/cilium:v1.16"):
        registry, _, name = image.partition("/")
        mirrors = args.mirrors.get(registry) or [args.fallback]
        choices = [f"{mirror.netloc}{mirror.path}/{name}" for mirror in mirrors]
        print(f"{image}: pull {', or else '.join(choices)}")


if __name__ == "__main__":
    main()
