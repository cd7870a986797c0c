"""The folder in which a run leaves arrays for the next. If it fails, that only costs time."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from shoptrace.basics.drafts import remove_drafts, replacing
from shoptrace.basics.progress import log
from shoptrace.clustering.kernels import source_checksum
from shoptrace.grouping.commonness import Commonness
from shoptrace.grouping.weights import Weights

T = TypeVar("T")


@dataclass(frozen=True)
class Cache:
    folder: Path
    recipe: int  # a checksum of the code and the weights. Another recipe's arrays are not used
    is_read_only: bool  # a run on some of the shops must not displace the arrays of all

    @classmethod
    def open(cls, folder: Path, table: Commonness, model: Weights, read_only: bool = False) -> Self:
        fitted = table.families.tobytes() + table.novelty.tobytes() + pickle.dumps(model, 5)
        code = source_checksum(Path(__file__).parent)
        return cls(folder, xxh3_64_intdigest(fitted, code), read_only)

    def load(self, name: str) -> dict[str, Any] | None:
        """The groups of arrays as they were saved."""

        def read(path: Path) -> dict[str, Any] | None:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as saved:
                arrays = dict(saved)
            if arrays.pop("stamp", None) != self._stamp(name, arrays):
                return None
            groups = defaultdict(list)
            for label, array in arrays.items():
                groups[label.partition(" ")[0]].append(array)
            return groups

        return self._read(f"{name}.npz", read)

    def save(self, name: str, **groups: Sequence[NDArray[Any]]) -> None:
        arrays: dict[str, Any] = {}
        for label, group in groups.items():
            arrays |= {f"{label} {number}": array for number, array in enumerate(group)}
        arrays["stamp"] = self._stamp(name, arrays)
        self._write(f"{name}.npz", lambda file: np.savez(file, **arrays))

    def load_large(self, name: str, checksum: int) -> NDArray[Any] | None:
        """Map the array into memory. Reading it would take longer than all that is done with it."""

        def read(path: Path) -> NDArray[Any]:
            array = np.asarray(np.load(path, mmap_mode="c"))
            if _checksum(array) != checksum:
                raise ValueError("its checksum is wrong")
            return array

        return self._read(f"{name}.npy", read)

    def save_large(self, name: str, array: NDArray[Any]) -> int:
        """Give the checksum with which to load it."""
        self._write(f"{name}.npy", lambda file: np.save(file, array))
        return _checksum(array)

    def _stamp(self, name: str, arrays: Mapping[str, NDArray[Any]]) -> np.uint64:
        """ZIP checks only an array that is read to its end, so a wrong shape could pass."""
        layout = [(label, array.dtype.str, array.shape) for label, array in arrays.items()]
        return np.uint64(xxh3_64_intdigest(f"{name} {layout}".encode(), self.recipe))

    def _read(self, name: str, read: Callable[[Path], T]) -> T | None:
        try:
            return read(self.folder / name)
        except FileNotFoundError:
            return None
        except Exception as error:  # a damaged header makes NumPy and ZIP raise errors of any kind
            log.warning("working without %s, which cannot be read: %s", self.folder / name, error)
            return None

    def _write(self, name: str, write: Callable[[BinaryIO], None]) -> None:
        if self.is_read_only:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            remove_drafts(self.folder)
            with replacing(self.folder / name) as draft, draft.open("wb") as file:
                write(file)
        except OSError as error:
            log.warning("%s cannot be written for the next run: %s", self.folder / name, error)


def _checksum(array: NDArray[Any]) -> int:
    return xxh3_64_intdigest(array.data, xxh3_64_intdigest(array.dtype.str.encode()))
