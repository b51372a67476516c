"""The similarities of sentence-transformers, and the types in which it returns results."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from raglan._core import Tensor
from raglan._errors import Error
from raglan._ops import l2_normalize, matmul

Floats: TypeAlias = "np.ndarray[Any, np.dtype[np.float32]]"


def normalized(rows: Floats) -> Floats:
    return l2_normalize(rows).numpy()


# These compare rows in pairs. The keys are the names that sentence-transformers saves. A distance is negated,
# so that the nearest text always has the highest score.
SIMILARITIES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "cosine": lambda a, b: (normalized(a) * normalized(b)).sum(-1),
    "dot": lambda a, b: (a * b).sum(-1),
    "euclidean": lambda a, b: -np.linalg.norm(a - b, axis=-1),
    "manhattan": lambda a, b: -np.abs(a - b).sum(-1),
}


def check_similarity(name: str) -> None:
    if name not in SIMILARITIES:
        known = ", ".join(SIMILARITIES)
        raise Error(f"Encoder: similarity_fn_name is {name!r:.60}, expected one of {known}", "unsupported")


def similarities(name: str, a: Any, b: Any, *, pairwise: bool) -> Floats:
    first, second = _rows("the first argument", a), _rows("the second argument", b)
    lines_up = not pairwise or len(first) == len(second) or 1 in (len(first), len(second))
    if first.shape[1] != second.shape[1] or not lines_up:
        raise Error(
            f"Encoder: the vectors have shapes {list(first.shape)} and {list(second.shape)}", "invalid_shape"
        )
    if pairwise:
        found = SIMILARITIES[name](first, second)
        return found.reshape(()) if len(found) == 1 and np.ndim(a) == np.ndim(b) == 1 else found
    if name == "cosine":
        first, second = normalized(first), normalized(second)
    if name in ("cosine", "dot"):
        return matmul(first, second.T).numpy()
    rows = [SIMILARITIES[name](row, second) for row in first]
    return np.array(rows, np.float32).reshape(len(first), len(second))


def _rows(name: str, vectors: Any) -> Floats:
    if isinstance(vectors, Tensor):
        vectors = vectors.to("cpu").numpy()
    elif hasattr(vectors, "detach"):
        vectors = vectors.detach().float().cpu().numpy()
    elif isinstance(vectors, list) and vectors and hasattr(vectors[0], "detach"):
        vectors = np.concatenate([_rows(name, vector) for vector in vectors])
    array = np.atleast_2d(vectors)
    # Packed bits and bytes have other similarities, so as floats they would give plausible wrong ones.
    if array.ndim != 2 or array.dtype.kind not in "fi" or array.dtype.itemsize == 1:
        raise Error(f"Encoder: {name} is {array.dtype} of shape {list(array.shape)}, expected rows of floats")
    return array.astype(np.float32, copy=False)


def check_precision(precision: object) -> None:
    if precision not in (None, "float32", "binary", "ubinary"):
        raise Error(
            f"Encoder: precision is {precision!r:.60}, but the vectors can be 'float32', 'binary' or "
            "'ubinary'. "
            "For faster arithmetic, give precision='int8' to Encoder.load",
            "unsupported",
        )


def in_precision(vectors: Floats, precision: str | None) -> Any:
    if precision not in ("binary", "ubinary"):
        return vectors
    bits = np.packbits(vectors > 0, axis=-1)
    return bits if precision == "ubinary" else (bits - 128).view(np.int8)


def to_torch(array: Any, device: str) -> Any:
    try:
        import torch
    except ImportError as error:
        raise ImportError("this returns a PyTorch tensor, so it needs the package torch") from error
    return torch.as_tensor(array, device=device if device.startswith("cuda") else None)


def to_torch_if_installed(array: Any, device: str) -> Any:
    """For what sentence-transformers returns as a tensor, although the caller did not ask for one."""
    return to_torch(array, device) if importlib.util.find_spec("torch") else array


def converted(rows: Any, device: str, to_numpy: bool, to_tensor: bool) -> Any:
    if to_tensor:
        return to_torch(rows, device)
    return rows if to_numpy else list(to_torch_if_installed(rows, device))
