"""Statistical methods with R's conventions. They need no R.

Each is imported on first use; ``__init__.pyi`` lists them.
"""

import sys
from types import ModuleType

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


class _Methods(ModuleType):
    def __getattr__(self, name: str) -> object:
        raise AttributeError(
            f"rparity has no implementation of {name!r}. `rparity list` shows which methods have "
            "one; fit the others with a library, and pass the result to rparity.check."
        )

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the family `roc` would otherwise hide the method `roc`.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Methods
