"""Describes a pydantic-settings class. This runs in the child process.

The class is only read. An instance would hold the variables and the files of this machine.
"""

from __future__ import annotations

import dis
import inspect
import os
import re
import types
import typing
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

import attrs

from flagkit.base.text import listing
from flagkit.describe.info import (
    GroupInfo,
    ObjectInfo,
    ProgramInfo,
    Remarks,
    SectionInfo,
    SettingInfo,
)
from flagkit.model.flag import Flag
from flagkit.tools.adopt import building, machine
from flagkit.tools.adopt.building import COMPUTED, REQUIRED, add_difference, add_notice
from flagkit.tools.adopt.carried import REFUSALS_NOTICE, Carried, as_text, name_containers
from flagkit.tools.adopt.pydantic_spellings import Names, aliases_of
from flagkit.tools.adopt.pydantic_types import Types, is_model, peel, pydantic_names

_CASE_NOTICE = "variables must now be in upper case, where pydantic-settings took any letter case"
_EMPTY_NOTICE = "an empty variable is now unset, unless you add Flag(allow_empty=True)"
_VARIABLE_NOTICE = (
    "a variable loses a final line ending; null now gives None, unless the type reads that word"
)
_DOTENV_NOTICE = "in a .env file, ${NAME} is no longer expanded, and a bad line is now a problem"
_OBJECT_NOTICE = "in the JSON of a list or map of models, an unknown key is now a problem"
_FLAG_NOTICE = "flags can no longer be abbreviated, and a list in a flag is a,b or JSON, not [a,b]"

# A default factory that names nothing else gives the same value on every machine.
_CONSTANT_MAKERS = {"dict", "frozenset", "list", "set", "tuple", "Path", "timedelta", "SecretStr"}

_ANNOTATED: Any = Annotated


def recognises(thing: object) -> bool:
    return is_model(thing) and "BaseSettings" in pydantic_names(thing)


def read(thing: Any, prog: str | None) -> ProgramInfo:
    config = thing.model_config
    reader = _Reader(config)
    names = Names.of_program(config)
    settings, sections = reader.fields(thing, "", [names], None)

    env_files = _carried_env_files(config)
    sources: list[Literal["flag", "env", "file"]] = ["env"]
    if env_files:
        sources.append("file")
        reader.notices.append(_DOTENV_NOTICE)
    if names.flags:
        sources.append("flag")
        reader.notices.append(_FLAG_NOTICE)
    if not config.get("env_ignore_empty"):
        reader.notices.append(_EMPTY_NOTICE)
    if not config.get("case_sensitive"):
        reader.notices.append(_CASE_NOTICE)
    if reader.whole_variables:
        reader.notices.append(
            "a nested model can no longer be given whole, as JSON in "
            f"{listing(reader.whole_variables)}; set its fields one by one"
        )

    prefix = config.get("env_prefix", "")
    info = building.program(
        prog or config.get("cli_prog_name") or prefix.strip("_").lower().replace("_", "-") or "app",
        settings,
        sections,
        sources=sources,
        help=_help(thing),
        env_prefix=names.in_case(prefix),
        env_delimiter="__" if sections and config.get("env_nested_delimiter") != "_" else "_",
        objects=reader.objects(),
    )
    if env_files:
        info["optional_files"] = env_files
        _add_keys(info)
    _remark_on_sources(info, thing, env_files)
    _remark_on_model(info, thing)
    for notice in reader.notices:
        add_notice(info, notice)
    return info


@attrs.define
class _Reader:
    """Walks through the models, and gathers what concerns the whole program."""

    config: Mapping[str, Any]
    notices: list[str] = attrs.Factory(lambda: [REFUSALS_NOTICE, _VARIABLE_NOTICE])
    whole_variables: list[str] = attrs.Factory(list)  # Each held a nested model as JSON.
    _hints_with_objects: list[Any] = attrs.Factory(list)
    _objects: dict[type, Carried] = attrs.Factory(dict)
    _open_models: list[type] = attrs.Factory(list)  # Those that the walk is inside.

    def fields(
        self, model: Any, stem: str, namings: list[Names], instance: Any
    ) -> tuple[list[SettingInfo], list[SectionInfo]]:
        """Describe a model's fields.

        Args:
            stem: How their paths begin.
            namings: Each gives names to the fields. The first one's variables win.
            instance: The default of the field that holds the model, if it has one.
        """
        settings, sections = [], []
        self._open_models.append(model)
        for name, field in model.model_fields.items():
            inner = [naming.of_field(model, name) for naming in namings]
            members, _, _ = peel(field.annotation)
            if len(members) == 1 and is_model(members[0]) and members[0] not in self._open_models:
                sections.append(self._section(model, name, stem + name, inner, instance))
            else:
                settings.append(self._setting(model, name, stem + name, inner, instance))
        self._open_models.pop()
        return settings, sections

    def objects(self) -> dict[str, ObjectInfo]:
        """Describe the models that the walk has found inside lists and maps."""
        objects = building.objects_in(self._hints_with_objects)
        classes = {known.hint.__name__: known.hint for known in self._objects.values()}
        for info in objects.values():
            fields = attrs.fields_dict(classes[info["name"]])
            for setting in info["settings"]:
                name_containers(setting["type"], fields[setting["path"]].type)
        return objects

    def _section(
        self, model: Any, name: str, path: str, namings: list[Names], outer_instance: Any
    ) -> SectionInfo:
        field = model.model_fields[name]
        (nested,), _, metadata = peel(field.annotation)
        default = _default(field) if outer_instance is None else getattr(outer_instance, name)
        whole = _variables(namings)
        is_split = any(naming.can_be_split for naming in namings)

        inner = [naming for naming in namings if naming.can_be_split]
        reads_own_variables = recognises(nested) and default is not None
        if reads_own_variables:
            inner.append(Names.of_own_variables(nested.model_config))
        if not inner:  # Otherwise nothing could set its fields.
            inner = [attrs.evolve(namings[0], delimiter="__", splits_left=None)]
        instance = default if isinstance(default, nested) else None
        settings, sections = self.fields(nested, f"{path}.", inner, instance)
        help = field.description or _help(nested)
        info = building.section(path, settings, sections, help=help, optional=default is None)

        if is_split or reads_own_variables:
            self.whole_variables += whole
        elif whole:
            text = f"{listing(whole)} no longer holds it as JSON; each field has a variable"
            add_difference(info, "breaking", text)
        if recognises(nested):
            _remark_on_sources(info, nested, _carried_env_files(self.config))
            if default is None:
                add_difference(info, "breaking", f"{nested.__name__}'s own variables are not read")
        is_own_default = default is None or default is REQUIRED or field.default_factory is nested
        if instance is None and not is_own_default:
            text = "its default is not written; its settings have the defaults of their class"
            add_difference(info, "changed", text)
        if "." in path and len(aliases_of(model, name)) > 1:
            text = "what is set under two of its aliases now adds up, where one alias won"
            add_difference(info, "changed", text)
        if field.metadata or metadata:
            add_difference(info, "changed", "what its annotation adds is no longer applied to it")
        _remark_on_field(info, model, name)
        _remark_on_model(info, nested)
        return info

    def _setting(
        self, model: Any, name: str, path: str, namings: list[Names], instance: Any
    ) -> SettingInfo:
        field = model.model_fields[name]
        own_default = _default(field)
        written = own_default if instance is None else getattr(instance, name)
        flags = namings[0].flags
        carried = self._carry_setting(model, field, written, has_flags=bool(flags))
        default = _converted(written, carried, model, field)
        is_switch = peel(carried.hint)[0] == [bool] and self.config.get("cli_implicit_flags")
        long_flags = [flag for flag in flags if flag.startswith("--")]
        info = building.setting(
            path,
            carried.hint,
            default,
            flags=flags,
            off_flags=[f"--no-{flag[2:]}" for flag in long_flags if is_switch],
            variables=_variables(namings),
            help=field.description or "",
            deprecated=_deprecation(field),
            private=not field.repr,
            **carried.options,
        )
        carried.remark_on(info, default)
        _remark_on_field(info, model, name)
        self._remark_on_reading(info, namings)

        keeps_instance = self.config.get("nested_model_default_partial_update")
        if own_default is not REQUIRED and written != own_default and not keeps_instance:
            text = "it now keeps this default when another setting of its section is given"
            add_difference(info, "changed", text)
        self.notices += carried.general
        if _OBJECT_NOTICE in carried.general:
            self._hints_with_objects.append(carried.hint)
        return info

    def _carry_setting(self, model: Any, field: Any, default: Any, has_flags: bool) -> Carried:
        reads_member_names = has_flags or bool(self.config.get("env_parse_enums"))
        field_types = Types(model.model_config, self._carry_object, reads_member_names)
        carried = field_types.carry(_as_a_variable_gives(field.annotation, default), field.metadata)
        is_free_form = carried.hint is Any
        if is_free_form or not building.is_supported(carried.hint, **carried.options):
            return as_text("flagkit cannot have a setting of its type")
        return carried

    def _remark_on_reading(self, info: SettingInfo, namings: list[Names]) -> None:
        """Say where the options of the settings class gave this setting more ways to be set."""
        type_info, config = info["type"], self.config
        if type_info["form"] == "map" and any(naming.can_be_split for naming in namings):
            example = f"{info['variables'][0]}{config.get('env_nested_delimiter') or '__'}KEY"
            add_difference(
                info, "breaking", f"a variable such as {example} no longer sets an entry"
            )
        if type_info["form"] in ("list", "tuple", "map") and not config.get(
            "enable_decoding", True
        ):
            add_difference(info, "changed", "its text is now read as JSON or CSV", "type")

        none_words = [config.get("env_parse_none_str")]
        if info["flags"]:
            usual = "None" if config.get("cli_avoid_json") else "null"
            none_words.append(none_words[0] or config.get("cli_parse_none_str") or usual)
        for word in none_words:
            if word is not None and type_info.get("optional") and not _gives_none(word, info):
                add_difference(info, "changed", f'"{word}" no longer gives None')

        is_bool = type_info.get("identity") == "bool"
        if is_bool and info["flags"] and not config.get("cli_implicit_flags"):
            text = f'its value must now follow "=", as in {info["flags"][-1]}=true'
            add_difference(info, "breaking", text)

    def _carry_object(self, model: Any) -> Carried:
        """Return the type of a model inside a list or a map, which is an attrs class."""
        if model in self._open_models:
            text = f"a {model.__name__} inside another is now plain data"
            return Carried(dict[str, Any], dict).lose("changed", text)
        if model not in self._objects:
            self._open_models.append(model)
            self._objects[model] = self._make_object(model)
            self._open_models.pop()
        known = self._objects[model]
        return Carried(known.hint, known.convert).including(known)

    def _make_object(self, model: Any) -> Carried:
        field_types = Types(model.model_config, self._carry_object)
        whole = Carried(None, general=[_OBJECT_NOTICE])
        parts, attributes = {}, {}
        for name, field in model.model_fields.items():
            part = field_types.carry(field.annotation, field.metadata)
            if part.hint is Any:
                part = as_text("only the items of a list or a map may be of any type")
            parts[name] = part
            remarks: Remarks = {}
            attributes[name] = _attribute(model, name, part, remarks)
            _remark_on_field(remarks, model, name)
            lost = [(line["verdict"], line["text"]) for line in remarks.get("differences", [])]
            for verdict, text in [*part.losses, *lost]:
                whole.lose(verdict, f"in {model.__name__}.{name}, {text}")
            whole.general += part.general
        for name in _model_code(model):
            whole.lose("changed", f"{model.__name__}.{name} no longer runs")

        class_name = re.sub(r"\W", "", model.__name__)
        while any(known.hint.__name__ == class_name for known in self._objects.values()):
            class_name = f"Other{class_name}"
        cls = whole.hint = attrs.make_class(class_name, attributes, frozen=True, kw_only=True)
        cls.__doc__ = _help(model)

        def convert(value: Any) -> Any:
            given = dict(value)  # A model gives its fields' names and values.
            return cls(**{name: parts[name].value(item) for name, item in given.items()})

        whole.convert = convert
        return whole


def _attribute(model: Any, name: str, carried: Carried, remarks: Remarks) -> Any:
    """Return the attrs field for a field of a model inside a list or a map."""
    field = model.model_fields[name]
    hint, options = carried.hint, dict(carried.options)
    keys = aliases_of(model, name)
    if keys and keys != [name]:
        options["key"] = keys[0]
    if len(keys) > 1:
        add_difference(remarks, "breaking", f"only the key {keys[0]} is read")

    default = _converted(_default(field), carried, model, field)
    if default is not REQUIRED and default is not None:
        # A trial setting shows whether the default is private, or is of this machine. It is a
        # list, since an attrs class on its own would be a section.
        trial = building.setting(name, types.GenericAlias(list, carried.annotated()), [default])
        if "differences" in trial:
            add_difference(remarks, "breaking", "its default is not written")
            default = None
    if default is None:
        hint = hint | None
    hint = _ANNOTATED[hint, Flag(machine.scrubbed(field.description or "") or None, **options)]
    return attrs.field(type=hint, default=attrs.NOTHING if default is REQUIRED else default)


def _variables(namings: list[Names]) -> list[str]:
    return list(dict.fromkeys(name for naming in namings for name in naming.variables))


def _help(model: Any) -> str:
    return inspect.cleandoc(vars(model).get("__doc__") or "")


def _deprecation(field: Any) -> str:
    if not getattr(field, "deprecated", None):
        return ""
    return "it may be removed" if field.deprecated is True else str(field.deprecation_message)


# Types and defaults


def _as_a_variable_gives(annotation: Any, default: Any) -> Any:
    """Return `str` for `Any`, and for a union such as `int | str`, where text stays text."""
    members, is_optional, metadata = peel(annotation)
    is_text = members == [Any] or (str in members and all(map(_is_single_class, members)))
    has_text_default = default is None or default is REQUIRED or type(default) is str
    if not is_text or not has_text_default or metadata:
        return annotation
    return str | None if is_optional else str


def _is_single_class(member: Any) -> bool:
    if typing.get_origin(member) is Literal:
        return True
    is_class = isinstance(member, type) and not isinstance(member, types.GenericAlias)
    return is_class and not is_model(member) and member not in (dict, list, set, tuple, frozenset)


def _default(field: Any) -> Any:
    factory = field.default_factory
    if factory is None:
        return REQUIRED if field.is_required() else field.default
    if not _is_constant(factory, field):
        return COMPUTED
    try:
        return factory()
    except Exception:  # A model may have required fields.
        return COMPUTED


def _is_constant(factory: Callable[..., Any], field: Any) -> bool:
    """Say whether a default factory is sure to give the same value at each start."""
    if factory in (dict, frozenset, list, set, tuple, str, int, float, bool):
        return True
    if not isinstance(factory, types.FunctionType) or factory.__closure__:
        return False
    code = factory.__code__
    has_inner_code = any(isinstance(constant, types.CodeType) for constant in code.co_consts)
    plain_models = [
        member.__name__
        for member in peel(field.annotation)[0]
        if is_model(member) and not recognises(member) and _has_constant_defaults(member)
    ]
    return not has_inner_code and set(code.co_names) <= {*_CONSTANT_MAKERS, *plain_models}


def _has_constant_defaults(model: Any) -> bool:
    return all(field.default_factory is None for field in model.model_fields.values())


def _converted(default: Any, carried: Carried, model: Any, field: Any) -> Any:
    """Return a default in its new type. pydantic converts those of a settings class too."""
    if default is REQUIRED or default is COMPUTED:
        return default
    try:
        converted = carried.value(default)
    except Exception:  # The setting gets a line that says that its default is not valid.
        return default
    was_converted = field.validate_default
    if was_converted is None:
        was_converted = model.model_config.get("validate_default")
    is_plain = type(default) in (str, int, float, list, tuple, set) and not carried.losses
    has_other_type = type(converted) is not type(default) and converted != default
    if not was_converted and is_plain and has_other_type:
        carried.lose("changed", f"its default was a {type(default).__name__}, and is now converted")
    return converted


def _gives_none(word: str, info: SettingInfo) -> bool:
    """Say whether flagkit, too, gives None for this text."""
    if word == "":  # An empty variable is unset.
        return info["default"]["state"] == "none"
    reads_any_text = info["type"].get("identity") in (None, "str", "Path", "Secret", "Pattern")
    return word == "null" and not reads_any_text


# Code and sources that are not carried over


def _remark_on_field(remarks: Remarks, model: Any, name: str) -> None:
    decorators = model.__pydantic_decorators__
    for function, validator in {**decorators.validators, **decorators.field_validators}.items():
        if name in validator.info.fields or "*" in validator.info.fields:
            add_difference(remarks, "changed", f"its validator {function} no longer runs", "type")
    is_single = all(map(_is_single_class, peel(model.model_fields[name].annotation)[0]))
    for function, code in _model_code(model).items():
        if _may_set(code, name, is_single):
            text = f"{function}, which may change it, no longer runs"
            add_difference(remarks, "changed", text, "type")

    alias = model.model_fields[name].validation_alias
    for choice in getattr(alias, "choices", [alias]):
        if len(getattr(choice, "path", ())) > 1:
            text = f"it is no longer read from inside the JSON of {choice.path[0]}"
            add_difference(remarks, "breaking", text)


def _model_code(model: Any) -> dict[str, Any]:
    """Return the program's functions that see the whole model as it is made, by name."""
    decorators = model.__pydantic_decorators__
    validators = {**decorators.root_validators, **decorators.model_validators}
    functions = {name: validator.func for name, validator in validators.items()}
    for name in ("__init__", "model_post_init"):
        function = inspect.unwrap(getattr(model, name))
        if not function.__module__.startswith("pydantic"):
            functions[name] = function
    return functions


def _may_set(function: Any, name: str, is_single: bool) -> bool:
    """Say whether a function's own code assigns to a field, or has its name as a key.

    A list, a map or a model can be changed in place, so for those any use counts.
    """
    code = getattr(function, "__code__", None)
    if code is None:
        return False
    if name in code.co_consts or (name in code.co_names and not is_single):
        return True
    steps = dis.get_instructions(code)
    return any(step.opname == "STORE_ATTR" and step.argval == name for step in steps)


def _remark_on_model(remarks: Remarks, model: Any) -> None:
    for name in _model_code(model):
        text = f"{model.__name__}.{name} no longer runs; it may have changed or refused any value"
        add_difference(remarks, "not compared", text)
    own_classes = [cls for cls in model.__mro__[:-1] if not cls.__module__.startswith("pydantic")]
    properties = [
        name
        for cls in own_classes
        for name, member in vars(cls).items()
        if isinstance(member, property)
    ]
    if properties:
        text = f"copy the properties of {model.__name__} by hand: {', '.join(properties)}"
        add_notice(remarks, text)


def _env_files(config: Mapping[str, Any]) -> list[str]:
    given = config.get("env_file") or []
    names = [given] if isinstance(given, (str, os.PathLike)) else given
    return [os.fspath(name) for name in names]


def _carried_env_files(config: Mapping[str, Any]) -> list[str]:
    """Return those that the new class reads. flagkit knows them by the end of their names."""
    names = [name for name in _env_files(config) if name.lower().endswith(".env")]
    return [name for name in names if not machine.reason_to_withhold([name])]


def _add_keys(group: GroupInfo) -> None:
    """With files among its sources, each field of the new class has the key of its name."""
    for setting in group["settings"]:
        setting["key"] = setting["path"].rpartition(".")[2]
        setting["keys"] = [setting["path"]]
    for section in group["sections"]:
        section["key"] = section["path"].rpartition(".")[2]
        _add_keys(section)


def _remark_on_sources(remarks: Remarks, model: Any, carried_files: list[str]) -> None:
    config = model.model_config
    for name in _env_files(config):
        if name not in carried_files:
            text = f"the file {machine.scrubbed(name)} is no longer read"
            advice = "name a file that ends in .env in optional_files"
            add_difference(remarks, "breaking", f"{text}; {advice}")
    if config.get("secrets_dir"):
        text = (
            "its secrets_dir is no longer read; optional_files reads a folder with a file per key"
        )
        add_difference(remarks, "breaking", text)
    if not model.settings_customise_sources.__module__.startswith("pydantic"):
        text = "settings_customise_sources may add, drop or reorder sources; see `providers`"
        add_difference(remarks, "not compared", text)
    if config.get("cli_parse_args"):
        for option in ("cli_shortcuts", "cli_ignore_unknown_args"):
            if config.get(option):
                add_difference(remarks, "breaking", f"{option} is not carried over")
