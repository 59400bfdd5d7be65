"""Iceberg's types as Spark's."""

from __future__ import annotations

import re

import pyarrow as pa
from pyspark.sql import types

from bergy.errors import UnsupportedError
from bergy.values import Field, Schema

_PRIMITIVES: dict[str, types.DataType] = {
    "boolean": types.BooleanType(),
    "int": types.IntegerType(),
    "long": types.LongType(),
    "float": types.FloatType(),
    "double": types.DoubleType(),
    "date": types.DateType(),
    "timestamp": types.TimestampNTZType(),
    "timestamptz": types.TimestampType(),
    "string": types.StringType(),
    "uuid": types.StringType(),
    "binary": types.BinaryType(),
    "fixed": types.BinaryType(),
    "unknown": types.NullType(),
}


def spark_schema(schema: Schema) -> types.StructType:
    """Refuses a column whose values Spark cannot hold exactly."""
    return types.StructType([_spark_field(column, column.name) for column in schema])


def for_spark(batch: pa.RecordBatch) -> pa.RecordBatch:
    """In the Arrow types that Spark reads as those of `spark_schema`."""
    return pa.RecordBatch.from_arrays(list(map(_convert, batch.columns)), batch.schema.names)


def _spark_field(field: Field, column: str) -> types.StructField:
    return types.StructField(field.name, _spark_type(field, column))


def _spark_type(field: Field, column: str) -> types.DataType:
    kind = re.split(r"[<(\[]", field.type, maxsplit=1)[0]
    if kind == "struct":
        return types.StructType([_spark_field(each, column) for each in field.fields])
    if kind == "list":
        return types.ArrayType(_spark_type(field.fields[0], column))
    if kind == "map":
        return types.MapType(*(_spark_type(each, column) for each in field.fields))
    if kind == "decimal":
        return types.DecimalType(*map(int, re.findall(r"\d+", field.type)))
    if kind in _PRIMITIVES:
        return _PRIMITIVES[kind]
    error = UnsupportedError(
        f"column '{column}' holds a {field.type}, for which Spark has no type\n"
        "Leave it out with the scan's select."
    )
    error.column = column
    raise error


def _convert(values: pa.Array) -> pa.Array:
    kind = values.type
    if not _needs_converting(kind):
        return values
    if isinstance(kind, pa.UuidType):
        return pa.array([each and str(each) for each in values.to_pylist()], pa.string())
    if pa.types.is_fixed_size_binary(kind):
        return values.cast(pa.binary())
    # Without an offset, which the constructors below do not take together with a mask.
    values = pa.concat_arrays([values])
    nulls = values.is_null()
    if pa.types.is_struct(kind):
        fields = [_convert(values.field(index)) for index in range(kind.num_fields)]
        return pa.StructArray.from_arrays(fields, [field.name for field in kind], mask=nulls)
    if pa.types.is_map(kind):
        keys, items = _convert(values.keys), _convert(values.items)
        return pa.MapArray.from_arrays(values.offsets, keys, items, mask=nulls)
    return pa.ListArray.from_arrays(values.offsets, _convert(values.values), mask=nulls)


def _needs_converting(kind: pa.DataType) -> bool:
    return (
        isinstance(kind, pa.UuidType)
        or pa.types.is_fixed_size_binary(kind)
        or any(_needs_converting(kind.field(index).type) for index in range(kind.num_fields))
    )
