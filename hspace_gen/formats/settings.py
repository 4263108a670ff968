"""Reads the YAML and JSON files that describe jobs, catalogues and datasets, with errors that name the key."""

from collections.abc import Sequence
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from hspace_gen.errors import InputError, suggest
from hspace_gen.files import AnyPath

Model = TypeVar("Model", bound=BaseModel)


class _TextLoader(yaml.CBaseLoader):
    """Leaves every value as text for the schema to read.

    YAML's own guesses turn 010 into 8 and the id 02_01 into 129.
    """

    def construct_scalar(self, node: Any) -> Any:
        return None if not node.style and node.value in ("", "~", "null") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        if twice := next((key for key in keys if keys.count(key) > 1), None):
            raise yaml.YAMLError(f"the key '{twice}' is given twice")
        return super().construct_mapping(node, deep)


def read_yaml(path: AnyPath) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), _TextLoader) or {}
    except (FileNotFoundError, IsADirectoryError, yaml.YAMLError) as error:
        raise InputError(
            f"{path} cannot be read as YAML: {' '.join(str(error).split())}", "Correct it; save it as UTF-8."
        ) from error
    if not isinstance(content, dict):
        raise InputError(f"{path} is not a mapping of keys to values.", "Write one `key: value` on each line.")
    return content


def encode_yaml(model: BaseModel) -> bytes:
    """Without the values that are defaults."""
    return yaml.safe_dump(
        model.model_dump(mode="json", exclude_defaults=True), allow_unicode=True, sort_keys=False
    ).encode()


def with_changes(content: dict[str, Any], changes: Sequence[str]) -> dict[str, Any]:
    """Apply each `dotted.key=value`, where the value is YAML."""
    for change in changes:
        key, equals, text = change.partition("=")
        try:
            value = yaml.load(text, _TextLoader)
        except yaml.YAMLError:  # such as a pattern that starts with *
            value = text
        if not equals:
            raise InputError(f"--set {change} has no value.", "Write it as KEY=VALUE, such as image.width=640.")
        content = _with_value(content, key.strip().split("."), value)
    return content


def _with_value(content: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return value
    content = content if isinstance(content, dict) else {}
    return content | {keys[0]: _with_value(content.get(keys[0]), keys[1:], value)}


def validated(kind: type[Model], content: Any, origin: object) -> Model:
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        path = [str(key) for key in fault["loc"] if isinstance(key, str)]
        key = ".".join(path)
        if fault["type"] == "extra_forbidden":
            valid = _keys(kind, path[:-1])
            homes = [name for name in valid if path[-1] in _keys(kind, [*path[:-1], name])]
            remedy = f"It belongs under '{homes[0]}'." if homes else suggest(path[-1], valid)
            raise InputError(f"{origin}: there is no key '{key}'.", remedy) from None
        problem = fault["msg"].removeprefix("Value error, ")
        found = "" if isinstance(fault["input"], dict) else f"It is {fault['input']!r}."
        raise InputError(f"{origin}: {key + ': ' if key else ''}{problem[0].lower()}{problem[1:]}.", found) from None


def _keys(kind: Any, path: list[str]) -> list[str]:
    if not hasattr(kind, "model_fields"):
        return _keys(get_args(kind)[0], path) if get_args(kind) else []
    return _keys(kind.model_fields[path[0]].annotation, path[1:]) if path else list(kind.model_fields)
