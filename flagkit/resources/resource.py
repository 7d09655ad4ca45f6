"""The public class through which a controller declares and reads a custom resource."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from types import GenericAlias
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, cast

from flagkit.base.problems import DeclarationError
from flagkit.flagset import hooks_in
from flagkit.model.fields import Setting
from flagkit.model.rule import Rule
from flagkit.resources.declaring import data_of_rules, declare_resource
from flagkit.resources.names import add_metadata, add_other_names, resource_names

T = TypeVar("T")

if TYPE_CHECKING:
    import typing_extensions
    from cattrs import Converter

    from flagkit.resources.columns import Column, Scale
    from flagkit.resources.writing import PartWriter

    # The default lets `Resource[Spec]` leave the status out. `typing` has it from Python 3.13.
    S = typing_extensions.TypeVar("S", default=Any)
else:
    S = TypeVar("S")


class Resource(Generic[T, S]):
    """A custom resource whose spec is an attrs class. That class gives its CRD too.

    Args:
        spec: The attrs class of the spec. A mistake in it raises DeclarationError.
        api_version: The group and the version, such as "example.com/v1".
        kind: Such as "Budget".
        status: The attrs class of the status, if the resource has one. `dict[str, Any]` is
            a free-form status.
        plural: By default, the kind in lower case with an English plural ending.
        singular: By default, the kind in lower case.
        list_kind: By default, the kind and "List".
        short_names: Other names for kubectl.
        categories: Names, such as "all", under which `kubectl get` lists it with other kinds.
        columns: What `kubectl get` shows after the name.
        scale: Where `kubectl scale` and autoscalers find the number of replicas.
        rules: CEL rules on the spec.
        object_rules: Rules on the whole object, which can see `self.metadata.name`.
        labels: The labels of the CRD itself.
        annotations: The annotations of the CRD itself.
        scope: Whether each resource belongs to a namespace.
        cattrs_converter: From `make_converter()`, with hooks for foreign types.
    """

    if not TYPE_CHECKING:
        # At run time S has no default, so `Generic` would refuse `Resource[Spec]`.
        __class_getitem__ = classmethod(GenericAlias)

    def __init__(
        self,
        spec: type[T],
        api_version: str,
        kind: str,
        *,
        status: type[S] | None = None,
        plural: str | None = None,
        singular: str | None = None,
        list_kind: str | None = None,
        short_names: Iterable[str] = (),
        categories: Iterable[str] = (),
        columns: Iterable[Column] = (),
        scale: Scale | None = None,
        rules: Iterable[Rule] = (),
        object_rules: Iterable[Rule] = (),
        require_spec: bool | None = None,
        labels: Mapping[str, str] | None = None,
        annotations: Mapping[str, str] | None = None,
        scope: Literal["Namespaced", "Cluster"] = "Namespaced",
        cattrs_converter: Converter | None = None,
    ) -> None:
        hooked = hooks_in(cattrs_converter)
        classes: dict[str, type] = {"spec": spec}
        if status is not None:
            classes["status"] = status
        names = resource_names(api_version, kind, plural, short_names, scope)
        add_other_names(names, singular, list_kind, categories)
        add_metadata(names, labels, annotations)
        if root_rules := data_of_rules(kind, "object_rules", object_rules):
            names["root_rules"] = root_rules
        if require_spec is not None:
            names["requires_spec"] = bool(require_spec)
        self._kind = kind
        spec_rules = data_of_rules(kind, "rules", rules)
        self._program = declare_resource(classes, names, hooked, spec_rules)
        self._parts = {setting.path: setting for setting in self._program.settings}

        if not isinstance(columns, Iterable):
            raise DeclarationError(f"{kind}: columns takes a list, such as [Column(...)]")
        # Columns and the scale point into the classes, so they come after those are declared.
        columns = list(columns)
        if columns or scale is not None:
            from flagkit.resources.columns import add_columns_and_scale

            kinds = {path: part.kind for path, part in self._parts.items()}
            add_columns_and_scale(names, columns, scale, kinds)

    def read(self, data: Mapping[str, Any], *, strict: bool = False) -> T:
        """Return the instance for a resource's `spec`, or raise ConfigError with every problem.

        An unknown field is ignored, since a CRD is upgraded before its controller. With `strict` it
        is a problem, and so is a value that the API server would want in another form.
        """
        return cast(T, self._read(self._parts["spec"], self._kind, data, strict))

    def read_status(self, data: Mapping[str, Any] | None, *, strict: bool = False) -> S:
        """Return the instance for a resource's `status`, as `read` does for its spec.

        None is an empty status. An absent `X | None` field is None, whatever its default is.
        """
        return cast(S, self._read(self._status(), self._kind, {} if data is None else data, strict))

    @cached_property
    def _read(self) -> Callable[[Setting, str, Any, bool], Any]:
        """The code that reads. It is imported at the first read, and not at the start."""
        from flagkit.resources.reading import read_given

        return read_given

    def write(self, instance: object, *, nulls: bool = True) -> dict[str, Any]:
        """Return a spec or a status as plain data for the API server. Nothing is masked.

        A status has null for each None outside its lists. Pass `nulls=False` for server-side
        apply. Raises ConfigError unless a strict read of the data gives the instance.
        """
        parts = [part for part in self._parts.values() if part.kind.holds(instance)]
        if not parts:
            names = " or a ".join(part.kind.name for part in self._parts.values())
            raise TypeError(f"write takes a {names}, not a {type(instance).__name__}")
        # If one class inherits from the other, both hold the instance. Its exact class decides.
        for part in parts:
            if type(instance) is part.kind.cls:
                return self._writer(part).write(instance, nulls)
        return self._writer(parts[0]).write(instance, nulls)

    def status_patch(self, status: S, old: Mapping[str, Any] | None) -> dict[str, Any]:
        """Return the merge patch from `old`, the status as the server has it, to `status`.

        It has null for what went, and is empty if nothing changed. It leaves alone the top-level
        keys that the class does not have. Raises ConfigError as `write` does.
        """
        part = self._status()
        if not part.kind.holds(status):
            raise TypeError(f"status_patch takes a {part.kind.name}, not a {type(status).__name__}")
        if not (old is None or isinstance(old, Mapping)):
            raise TypeError(f"old is the status as the server has it, not a {type(old).__name__}")
        return self._writer(part).patch(status, old or {})

    def _writer(self, part: Setting) -> PartWriter:
        from flagkit.resources.writing import PartWriter

        return PartWriter(part, self._kind)

    def _status(self) -> Setting:
        if "status" not in self._parts:
            raise TypeError(f"{self._kind} has no status; declare one with Resource(status=)")
        return self._parts["status"]

    def docs(self, format: Literal["crd", "markdown", "snapshot"]) -> str:
        """Return the CRD, a reference or a snapshot, as `flagkit docs` writes it."""
        from flagkit.resources.docs import render

        return render(self._program, format)
