"""The sizes past which data is refused."""

MAX_FILES = 1_000_000  # in a folder or an archive, and rows in a table
MAX_UNPACKED_BYTES = 50 * 2**30
MAX_EXPANSION = 100  # times an archive's size; photos barely compress
MAX_FEATURE_BYTES = 8 * 2**30
MAX_PAIRS = 10_000_000
