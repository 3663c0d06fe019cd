"""The arrays in NumPy's .npy and .npz files, and in MATLAB's .mat."""

import zipfile
from pathlib import Path

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.limits import check_feature_size
from faceprior.data.readers.archives import zip_entries


def read_arrays(path: Path) -> tuple[dict[str, Array], list[str]]:
    """The arrays, and the names of those that cannot be loaded safely."""
    suffix = path.suffix.lower()
    if suffix == ".mat":
        return read_mat(path), []
    arrays: dict[str, Array] = {}
    pickled = []
    try:
        if suffix == ".npy":
            check_feature_size(path.stat().st_size, f"The features in {path}")
            with path.open("rb") as stream:
                array = np.lib.format.read_array(stream, allow_pickle=False)
            return {name: array[name] for name in array.dtype.names or ()} or {path.stem: array}, []
        with zipfile.ZipFile(path) as archive:
            sizes = sorted(entry.file_size for entry in zip_entries(archive))
            check_feature_size(max(sum(sizes[-2:]), sum(sizes[:-2])), f"The features in {path}")
        with np.load(path, allow_pickle=False) as archive:
            for name in archive.files:
                try:
                    arrays[name] = np.asarray(archive[name])
                except ValueError as error:
                    if "allow_pickle" not in str(error):
                        raise
                    pickled.append(name)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # a damaged file can fail anywhere in zipfile, zlib or NumPy's parser
        if "allow_pickle" in str(error) and suffix == ".npy":
            return {}, [path.stem]
        raise InputError(f"{path} is damaged, or is no {suffix} file. Write it again.") from None
    return arrays, pickled


def read_mat(path: Path) -> dict[str, Array]:
    """The variables of a MATLAB file, without axes of length 1. A struct gives its fields."""
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import MatlabOpaque
    from scipy.sparse import issparse

    try:
        check_feature_size(
            sum(4 * int(np.prod(shape)) for _, shape, _ in whosmat(path)), f"The features in {path}"
        )
        variables = loadmat(path, squeeze_me=True)
    except (InputError, MemoryError):
        raise
    except NotImplementedError:
        raise InputError(f"{path} is in MATLAB's 7.3 format. Save it with the option -v7.") from None
    except Exception:  # SciPy's parser fails in many ways on a damaged file
        raise InputError(
            f"{path} is damaged, or holds a string or a table. Save it again, with names as cellstr."
        ) from None
    arrays: dict[str, Array] = {}
    for name, value in variables.items():
        if not name.startswith("__") and not isinstance(value, MatlabOpaque):
            array = np.asarray(value.toarray() if issparse(value) else value)
            fields = {field: array[field] for field in array.dtype.names or ()} or {name: array}
            arrays |= {f"{name}.{n}" if n in arrays else n: _unwrapped(cells) for n, cells in fields.items()}
    return arrays


def _unwrapped(cells: Array) -> Array:
    """A cell array of vectors or images of one size, as one array."""
    if cells.dtype != object:
        return cells
    if not cells.ndim:
        return np.asarray(cells.item())
    shapes = {np.shape(cell) for cell in cells.ravel()}
    stackable = cells.ndim == 1 and len(shapes) == 1 and np.size(cells[0]) > 1
    return np.stack(list(cells)) if stackable else cells
