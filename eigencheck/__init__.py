"""Risk estimates for ridge regression, and machine checks of the paper that derives them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import InputError as InputError
    from .theory.risk import predict as predict
    from .theory.task import PowerLawTail as PowerLawTail
    from .theory.task import Task as Task

# Each name loads on first use, so that importing the package loads neither JAX nor SymPy.
_MODULE_OF = {
    "InputError": ".errors",
    "PowerLawTail": ".theory.task",
    "Task": ".theory.task",
    "predict": ".theory.risk",
}

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
