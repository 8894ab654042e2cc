"""The less usual producers and consumers that the PyCapsule interface and DLPack allow."""

import broadhead as bh
import broadhead.compute as bc
import numpy as np
import pyarrow as pa
import pytest


class Chunked:
    """Like nanoarrow's Array, it has both methods, and refuses to give several chunks as one array."""

    def __init__(self, data):
        self.__arrow_c_stream__ = data.__arrow_c_stream__

    def __arrow_c_array__(self, requested_schema=None):
        raise ValueError("There is more than one chunk.")


def test_a_producer_with_both_methods_may_have_chunks():
    chunks = pa.chunked_array([[1], [2]])
    assert bh.array(Chunked(chunks)).to_pylist() == [1, 2]
    assert bh.table(Chunked(pa.table({"a": chunks}))).to_pylist() == [{"a": 1}, {"a": 2}]
    assert bc.negate(Chunked(chunks)).to_pylist() == [-1, -2]


class Tensor:
    def __init__(self, values):
        self.values = values

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()

    def __dlpack__(self, **keywords):
        return self.values.__dlpack__(**keywords)


class UnversionedTensor(Tensor):
    def __dlpack__(self, stream=None):
        return self.values.__dlpack__()


def test_a_tensor_may_be_read_only_or_unversioned(embedded):
    values = np.arange(5, dtype="int16")
    assert bh.array(UnversionedTensor(values[1:])).to_pylist() == [1, 2, 3, 4]
    values.flags.writeable = False
    column = bh.array(Tensor(values[1:]))
    assert (column.type, column.to_pylist(), column.zero_copy) == (pa.int16(), [1, 2, 3, 4], embedded)


def test_a_column_comes_in_the_requested_type():
    column = bh.array(["a", None])
    asked = pa.large_string().__arrow_c_schema__
    expected = pa.array(["a", None], pa.large_string())
    assert pa.Array._import_from_c_capsule(*column.__arrow_c_array__(asked())).equals(expected)
    assert pa.ChunkedArray._import_from_c_capsule(column.__arrow_c_stream__(asked())).chunk(0).equals(expected)
    assert pa.DataType._import_from_c_capsule(column.__arrow_c_device_array__(asked())[0]) == pa.large_string()


def test_a_table_comes_in_the_requested_types():
    table = bh.table({"a": [1, 300], "b": ["x", "y"]})

    def read(**types):
        return pa.RecordBatchReader._import_from_c_capsule(
            table.__arrow_c_stream__(pa.schema(types).__arrow_c_schema__())
        )

    found = read(a=pa.int16(), b=pa.string_view()).read_all()
    assert (found.schema.types, found.to_pylist()) == ([pa.int16(), pa.string_view()], table.to_pylist())
    assert read(a=pa.list_(pa.int8()), b=pa.string()).schema == table.schema
    with pytest.raises(ValueError, match="this table has 2 columns"):
        read(a=pa.int64())
    with pytest.raises(ValueError, match="300"):
        read(a=pa.int8(), b=pa.string())
