"""The public class through which a controller declares and reads a custom resource."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, cast

from flagkit.base.problems import ConfigError, Problem
from flagkit.base.text import dotted
from flagkit.declare.resource import declare_resource, resource_names
from flagkit.formats import Malformed
from flagkit.formats.writers import unwritable
from flagkit.kinds import Style, Unwritable
from flagkit.load.resource import resource_location, spec_nodes

if TYPE_CHECKING:
    from cattrs import Converter

T = TypeVar("T")


class Resource(Generic[T]):
    """A custom resource whose spec is an attrs class. That class gives its CRD too.

    Args:
        spec: The attrs class of the spec. A mistake in it raises DeclarationError.
        api_version: The group and the version, such as "example.com/v1".
        kind: Such as "Budget".
        status: The attrs class of the status, if the resource has one.
        plural: By default, the kind in lower case with an English plural ending.
        short_names: Other names for kubectl.
        scope: Whether each resource belongs to a namespace.
        cattrs_converter: From `make_converter()`, with hooks for foreign types.
    """

    def __init__(
        self,
        spec: type[T],
        api_version: str,
        kind: str,
        *,
        status: type | None = None,
        plural: str | None = None,
        short_names: Iterable[str] = (),
        scope: Literal["Namespaced", "Cluster"] = "Namespaced",
        cattrs_converter: Converter | None = None,
    ) -> None:
        hooked = None
        if cattrs_converter is not None:
            from flagkit.declare.converter import hooks_of

            hooked = hooks_of(cattrs_converter)
        self._classes: dict[str, type] = {"spec": spec} | ({"status": status} if status else {})
        names = resource_names(api_version, kind, plural, short_names, scope)
        self._program = declare_resource(self._classes, names, hooked)
        self._kinds = {setting.path: setting.kind for setting in self._program.settings}

    def read(self, data: Mapping[str, Any], *, strict: bool = False) -> T:
        """Return the instance for a resource's `spec`, or raise ConfigError with every problem.

        An unknown field is ignored, since a CRD is upgraded before its controller. With `strict` it
        is a problem, and so is a value that the API server would want in another form.
        """
        location = resource_location(strict).at("spec", "spec")
        spec: Any
        try:
            nodes = spec_nodes(data)
        except Malformed as error:
            spec = location.fail(str(error))
        else:
            spec = self._kinds["spec"].read(nodes, location)
        location.context.finish()
        return cast(T, spec)

    def write(self, instance: object) -> dict[str, Any]:
        """Return a spec or a status as plain data for the API server. Nothing is masked.

        A status has null for each None, so that it clears the old value when it is sent as a patch.
        Raises ConfigError if no data would be read back as the instance.
        """
        parts = [part for part, cls in self._classes.items() if isinstance(instance, cls)]
        if not parts:
            names = " or a ".join(cls.__name__ for cls in self._classes.values())
            raise TypeError(f"write takes a {names}, not a {type(instance).__name__}")
        part = next((part for part in parts if type(instance) is self._classes[part]), parts[0])
        try:
            style = Style(nulls=part == "status", built={}, for_server=True)
            data = self._kinds[part].write(instance, style)
            for key, reason in unwritable(data, "json"):
                raise Unwritable(f"it {reason.partition(';')[0]}", key)
        except Unwritable as error:
            path = dotted(part, error.path)
            message = f"{path}: cannot be written, as {error.reason}"
            raise ConfigError([Problem(path, None, message)]) from None
        plain: dict[str, Any] = json.loads(json.dumps(data))  # This drops our subclasses of str.
        return plain

    def docs(self, format: Literal["crd", "markdown", "snapshot"]) -> str:
        """Return the CRD, a reference or a snapshot, as `flagkit docs` writes it."""
        from flagkit.render.docs import render

        return render(self._program, format)
