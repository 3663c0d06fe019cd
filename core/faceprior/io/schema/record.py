"""What all records share: every key is required, none is unknown, and arrays agree in their sizes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Self, get_args

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator
from pydantic_core import CoreSchema, core_schema

from faceprior.base.arrays import Array

Builders = Mapping[str, Callable[..., Any]]  # "Run" names what builds a RunRecord
Value = Annotated[  # of a setting
    bool | int | float | str | None, BeforeValidator(lambda v: v.item() if isinstance(v, np.generic) else v)
]


@dataclass(frozen=True)
class Shape:
    """Marks an array field. A symbol in `axes` has one size throughout a record, and "_" has any size."""

    axes: str
    kinds: str = "f"  # of NumPy's dtypes
    finite: bool = True

    def __get_pydantic_core_schema__(self, annotation: Any, handler: Any) -> CoreSchema:
        written = core_schema.plain_serializer_function_ser_schema(
            lambda array, info: info.context.reference(array), info_arg=True
        )
        schema = core_schema.with_info_plain_validator_function(self._read, serialization=written)
        return core_schema.nullable_schema(schema) if type(None) in get_args(annotation) else schema

    def _read(self, value: Any, info: ValidationInfo[Any]) -> Array:
        array = value if isinstance(value, np.ndarray) else info.context.array(value)
        if array.ndim != len(self.axes.split()) or (array.size and array.dtype.kind not in self.kinds):
            raise ValueError(f"it cannot be an array of {array.dtype} with the shape {array.shape}")
        if self.finite and array.dtype.kind == "f" and not np.isfinite(array).all():
            raise ValueError("it holds numbers that are not finite")
        return array


class Agrees:
    """Marks a field of records. `Agrees(d="k")` says that their size d is this record's size k."""

    def __init__(self, **symbols: str) -> None:
        self.symbols = symbols


class Tagged:
    """Marks a union of records, which a file tells apart by `kind` and an object by its class."""

    def __get_pydantic_core_schema__(self, union: Any, handler: Any) -> CoreSchema:
        records = {record.model_fields["kind"].default: record for record in get_args(union)}
        kinds = {cls: kind for kind, record in records.items() for cls in (record, record.builds)}
        return core_schema.tagged_union_schema(
            {kind: handler.generate_schema(record) for kind, record in records.items()},
            lambda value: value.get("kind") if isinstance(value, dict) else kinds.get(type(value)),
            custom_error_type="kind",
            custom_error_message=f"its kind is not one of {', '.join(records)}",
        )


class Record(BaseModel):
    """The stored form of an object that has attributes of the same names."""

    model_config = ConfigDict(extra="forbid", frozen=True, from_attributes=True, defer_build=True)

    builds: ClassVar[Callable[..., Any] | None] = None  # None for a class of a higher layer

    def build(self, builders: Builders) -> Any:
        """The object. `builders` makes those of the higher layers."""
        make = type(self).builds or builders[type(self).__name__.removesuffix("Record")]
        return make(**{name: _built(value, builders) for name, value in self.parts().items()})

    def parts(self) -> dict[str, Any]:
        """What the object is made from."""
        return {name: vars(self)[name] for name in type(self).model_fields if name != "kind"}

    def stated_sizes(self) -> dict[str, int]:
        """The sizes that no array's shape gives."""
        return {}

    @cached_property
    def dimensions(self) -> dict[str, int]:
        sizes = self.stated_sizes()
        for name, field in type(self).model_fields.items():
            for symbol, size in _sizes(vars(self)[name], field.metadata):
                wanted = (
                    size if symbol == "_" else int(symbol) if symbol.isdigit() else sizes.get(symbol, size)
                )
                if size != wanted:
                    raise ValueError(f"'{name}' has a size of {size} where {wanted} would fit")
                sizes[symbol] = size
        return sizes

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        self.dimensions  # noqa: B018
        return self


def _sizes(value: Any, marks: list[Any]) -> list[tuple[str, int]]:
    match value, marks:
        case np.ndarray(), [Shape(axes)]:
            return list(zip(axes.split(), value.shape, strict=True))
        case Record(), [*_, Agrees(symbols=symbols)]:
            return [(ours, value.dimensions[theirs]) for theirs, ours in symbols.items()]
        case tuple(), [*_, Agrees()]:
            return [size for each in value for size in _sizes(each, marks)]
    return []


def _built(value: Any, builders: Builders) -> Any:
    match value:
        case Record():
            return value.build(builders)
        case dict():
            return {key: _built(item, builders) for key, item in value.items()}
        case tuple():
            return tuple(_built(item, builders) for item in value)
    return value
