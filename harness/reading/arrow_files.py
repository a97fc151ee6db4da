"""Parquet and Feather files."""

import re
from pathlib import Path

import pyarrow as pa

from ...methods.core.rtypes.frame import arrow_column
from .raw import RawTable
from .settings import Format, Settings
from .source import check_shape, check_unpacked, reading_as
from .stored import stored_table

_BATCH_ROWS = 16_384


def read(path: Path, kind: Format, settings: Settings) -> RawTable:
    with reading_as(f"a {kind.title()} file"), path.open("rb") as file:
        if kind == "parquet":
            from pyarrow.parquet import ParquetFile

            parquet = ParquetFile(file)
            schema, outline = parquet.schema_arrow, parquet.metadata
            check_shape(outline.num_rows, outline.num_columns)
            groups = map(outline.row_group, range(outline.num_row_groups))
            check_unpacked(sum(group.total_byte_size for group in groups))
            batches = parquet.iter_batches(_BATCH_ROWS, use_threads=False)
        else:
            feather = pa.ipc.open_file(file)
            schema = feather.schema
            batches = map(feather.get_batch, range(feather.num_record_batches))
        kept, size, rows = [], 0, 0
        for batch in batches:
            kept.append(batch)
            size, rows = size + batch.nbytes, rows + batch.num_rows
            check_unpacked(size)
            check_shape(rows, len(schema))
        table = pa.Table.from_batches(kept, schema)
        columns = [
            (name, None if pa.types.is_nested(column.type) else arrow_column(column))
            for name, column in zip(table.column_names, table.columns, strict=True)
            if not re.fullmatch(r"__index_level_\d+__", name)
        ]
    return stored_table(columns, [f"Read as {kind.title()}."], has_null=True)
