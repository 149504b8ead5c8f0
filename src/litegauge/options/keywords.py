"""The types of the shared keywords, for type checkers and editors.

A command declares `**options: Unpack[...]` with one of these groups. None always means the default.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from litegauge.files import PathLike


class InputOptions(TypedDict, total=False):
    """The options that choose a model's inputs. A mapping's keys are names or positions."""

    signature: str | None
    shape: Mapping[Any, Sequence[int]] | None
    range: Mapping[Any, tuple[float, float]] | None
    distribution: str | None
    seed: int | None
    inputs: (
        PathLike
        | Mapping[Any, PathLike | Sequence[PathLike] | ArrayLike]
        | Sequence[PathLike | ArrayLike]
        | NDArray[Any]
        | Iterable[Any]
        | Callable[[], Iterable[Any]]
        | None
    )
    input: Mapping[Any, PathLike | Iterable[Any] | ArrayLike] | None
    quantize: bool | None
    resize: str | None
    normalize: str | Sequence[float] | Sequence[Sequence[float]] | None
    bgr: bool | None
    hop: int | None
    preprocess: str | Callable[[str], Any] | None


class _NeverSwept(TypedDict, total=False):
    delegate: PathLike | None
    delegate_option: Mapping[str, str] | None
    baud: int | None
    timeout: float | str | None


class _RuntimeSettings(_NeverSwept, total=False):
    threads: int | None
    accelerator: str | None
    precision: str | None
    python: PathLike | None
    host: str | None
    port: str | None


class OneBackendOptions(_RuntimeSettings, total=False):
    """The options that make one `RuntimeConfig`."""

    backend: str | None


class ManyBackendOptions(_RuntimeSettings, total=False):
    """The options that make a `RuntimeConfig` for each of several backends."""

    backend: str | Sequence[str] | None


class RunOptions(InputOptions, OneBackendOptions, total=False):
    """The options of a command that runs a model on one backend."""


class ManyRunOptions(InputOptions, ManyBackendOptions, total=False):
    """The options of a command that runs a model on several backends."""


class SweepOptions(InputOptions, _NeverSwept, total=False):
    """The options of `bench`, where each list of values adds a dimension to the table."""

    backend: str | Sequence[str] | None
    threads: int | Sequence[int] | None
    accelerator: str | Sequence[str] | None
    precision: str | Sequence[str] | None
    python: PathLike | Sequence[PathLike] | None
    host: str | Sequence[str] | None
    port: str | Sequence[str] | None


class _RuntimePairs(TypedDict, total=False):
    backend: str | Sequence[str | None] | None
    threads: int | Sequence[int | None] | None
    accelerator: str | Sequence[str | None] | None
    precision: str | Sequence[str | None] | None
    delegate: PathLike | Sequence[PathLike | None] | None
    delegate_option: Mapping[str, str] | Sequence[Mapping[str, str] | None] | None
    python: PathLike | Sequence[PathLike | None] | None
    host: str | Sequence[str | None] | None
    port: str | Sequence[str | None] | None
    baud: int | Sequence[int | None] | None
    timeout: float | str | Sequence[float | str | None] | None


class EvaluateOptions(InputOptions, _RuntimePairs, total=False):
    """The options of `evaluate`, where a runtime's list of two values is A's and then B's."""


class PairOptions(_RuntimePairs, total=False):
    """The options of `compare`, where a list of two values is A's and then B's."""

    signature: str | Sequence[str | None] | None
    shape: Mapping[Any, Sequence[int]] | Sequence[Mapping[Any, Sequence[int]] | None] | None
    range: Mapping[Any, Sequence[float]] | Sequence[Mapping[Any, Sequence[float]] | None] | None
    distribution: str | Sequence[str | None] | None
    seed: int | Sequence[int | None] | None
    inputs: PathLike | Mapping[Any, Any] | Iterable[Any] | Callable[[], Iterable[Any]] | None
    input: Mapping[Any, Any] | Sequence[Mapping[Any, Any] | None] | None
    quantize: bool | Sequence[bool | None] | None
    resize: str | Sequence[str | None] | None
    normalize: str | Sequence[Any] | None
    bgr: bool | Sequence[bool | None] | None
    hop: int | Sequence[int | None] | None
    preprocess: str | Callable[[str], Any] | Sequence[Any] | None
