"""The names of a resource and the metadata of its CRD, checked as the API server checks them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from flagkit.base.problems import DeclarationError
from flagkit.declare.checks import check_choice
from flagkit.model.resource import ResourceNames, list_kind_of, singular_of
from flagkit.values import DNS_LABEL, LABEL_KEY, LABEL_VALUE

_APPROVAL = "api-approved.kubernetes.io"

# Kubernetes wants a version, a plural and a short name to be a DNS label that begins with a letter.
_NAME = r"[a-z]([-a-z0-9]{0,61}[a-z0-9])?"
_KIND = r"[A-Za-z][A-Za-z0-9]{0,58}"


def resource_names(
    api_version: str, kind: str, plural: str | None, short_names: Iterable[str], scope: str
) -> ResourceNames:
    """Refuse any name that the API server would refuse."""
    group, _, version = api_version.partition("/")
    if not (re.fullmatch(rf"{DNS_LABEL}(\.{DNS_LABEL})+", group) and re.fullmatch(_NAME, version)):
        raise DeclarationError(
            f'{kind}: write api_version as group/version, such as "example.com/v1"'
        )
    if not re.fullmatch(_KIND, kind):
        raise DeclarationError(f'{kind}: write the kind in letters and digits, such as "Budget"')
    check_choice(f"{kind}: scope", scope, ("Namespaced", "Cluster"))
    plural = plural or _plural_of(kind.lower())
    _check_name(kind, plural)
    if len(f"{plural}.{group}") > 253:
        raise DeclarationError(f"{kind}: the plural and the group are too long for a CRD's name")
    return {
        "group": group,
        "version": version,
        "kind": kind,
        "plural": plural,
        "short_names": _list_of_names(kind, "short_names", short_names),
        "scope": scope,
    }


def _plural_of(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return word + "es"
    return word + "s"


def add_other_names(
    resource: ResourceNames, singular: str | None, list_kind: str | None, categories: Iterable[str]
) -> None:
    """A name that is the usual one is left out, so that to spell it out changes no snapshot."""
    kind = resource["kind"]
    if singular is not None and singular != singular_of(resource):
        _check_name(kind, singular)
        resource["singular"] = singular
    if list_kind is not None and list_kind != list_kind_of(resource):
        if list_kind == kind or not re.fullmatch(_NAME, list_kind.lower()):
            raise DeclarationError(
                f"{kind}: write list_kind in letters and digits, and unlike the kind"
            )
        resource["list_kind"] = list_kind
    if names := _list_of_names(kind, "categories", categories):
        resource["categories"] = names


def _list_of_names(kind: str, option: str, given: Iterable[str]) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise DeclarationError(f"{kind}: {option} takes a list of names")
    names = list(given)
    for name in names:
        _check_name(kind, name)
    return names


def _check_name(kind: str, name: str) -> None:
    if not (isinstance(name, str) and re.fullmatch(_NAME, name)):
        raise DeclarationError(f"{kind}: write {name!r} in lower case, digits and dashes")


def add_metadata(
    resource: ResourceNames, labels: Mapping[str, str] | None, annotations: Mapping[str, str] | None
) -> None:
    """Add the labels and the annotations of the CRD itself."""
    kind = resource["kind"]
    if labels:
        resource["labels"] = _map_of_text(kind, "labels", labels)
        for key, value in labels.items():
            if not (re.fullmatch(LABEL_KEY, key) and re.fullmatch(f"({LABEL_VALUE})?", value)):
                raise DeclarationError(f"{kind}: {key}={value} is not a valid label")
    if annotations:
        resource["annotations"] = _map_of_text(kind, "annotations", annotations)
        for key in annotations:
            if not re.fullmatch(LABEL_KEY, key.lower()):
                raise DeclarationError(f"{kind}: {key!r} is not a valid key of an annotation")


def _map_of_text(kind: str, option: str, given: Mapping[str, str]) -> dict[str, str]:
    if isinstance(given, Mapping) and all(isinstance(x, str) for x in [*given, *given.values()]):
        return dict(given)
    raise DeclarationError(f"{kind}: {option} takes a dict of str to str")


def check_is_approved(resource: ResourceNames) -> None:
    """Anyone may read the resources of Kubernetes' own groups. Only their CRDs need approval."""
    group = resource["group"]
    if not re.search(r"(^|\.)(k8s|kubernetes)\.io$", group):
        return
    approval = resource.get("annotations", {}).get(_APPROVAL, "")
    if not re.match(r"unapproved|[A-Za-z][-+.A-Za-z0-9]*://[^/\s]", approval):
        raise DeclarationError(
            f"{resource['kind']}: the group {group} is Kubernetes' own; use a domain of yours, or "
            f'give the annotation {_APPROVAL} the URL of its approval, or "unapproved"'
        )
