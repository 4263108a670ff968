"""Frozen dataclasses to and from npz files, with nothing pickled. The same value always gives the same bytes."""

import io
import json
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

Record = TypeVar("Record")
_INDEX = "index"


def pack(record: Any, compress: bool = False) -> bytes:
    """Arrays and bytes become members; everything else goes into a JSON member that names them."""
    members: dict[str, Any] = {}

    def encode(value: Any, name: str) -> Any:
        if is_dataclass(value):
            return {field.name: encode(getattr(value, field.name), f"{name}.{field.name}") for field in fields(value)}
        if isinstance(value, tuple):
            return [encode(item, f"{name}.{number}") for number, item in enumerate(value)]
        if isinstance(value, bytes):
            members[name] = np.frombuffer(value, np.uint8)
            return {"$bytes": name}
        if isinstance(value, np.ndarray):
            members[name] = value
            return {"$array": name}
        return value.item() if isinstance(value, np.generic) else value

    members[_INDEX] = np.frombuffer(json.dumps(encode(record, type(record).__name__)).encode(), np.uint8)
    buffer = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(buffer, **members)
    return buffer.getvalue()


def unpack(kind: type[Record], content: bytes) -> Record:
    members = np.load(io.BytesIO(content))

    def decode(value: Any, hint: Any) -> Any:
        if is_dataclass(hint):
            hints = get_type_hints(hint)
            return hint(**{name: decode(item, hints[name]) for name, item in value.items()})  # type: ignore[operator]
        if get_origin(hint) is tuple:
            return tuple(decode(item, get_args(hint)[0]) for item in value)
        match value:
            case {"$bytes": name}:
                return members[name].tobytes()
            case {"$array": name}:
                return members[name]
        return value

    return decode(json.loads(members[_INDEX].tobytes()), kind)
