"""The rows of a Parquet file, as each of three readers finds them."""

from .tools import module

READERS = {
    "pyarrow": lambda path: module("pyarrow.parquet").read_table(path).to_pylist(),
    "duckdb": lambda path: (
        module("duckdb").connect().read_parquet(str(path)).to_arrow_table().to_pylist()
    ),
    "polars": lambda path: module("polars").read_parquet(path).to_dicts(),
}
