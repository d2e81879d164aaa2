"""Keeps an exception in an override of one of Qt's virtual methods from becoming a crash.

PySide 6.12 holds such an exception back to raise it later. It may lose it, or die on one that Python has not yet made
an object of. And while any exception is pending, it drops a reference that it does not own to each override that Qt
calls, so that the function is freed while its class still lists it.
"""

import ctypes
import re
import sys
from collections.abc import Callable
from functools import wraps
from types import FunctionType

from shiboken6 import Shiboken

VIRTUAL = re.compile(r"\w+Event|event|eventFilter|paint|boundingRect|shape|itemChange|sizeHint")  # in other libraries
SPARES = 256  # one is lost for each object that Qt meets for the first time meanwhile
_spares: dict[object, list[object]] = {}


def guard_overrides() -> None:
    """Those of the classes that exist, and of all that are defined later."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_spares))  # giving them back at the exit could free a function twice
    kinds: list[type] = [Shiboken.Object]
    for kind in kinds:  # grows meanwhile
        kinds += type.__subclasses__(kind)
        _guard(kind)
    Shiboken.Object.__init_subclass__ = classmethod(_on_subclass)  # type: ignore[assignment, method-assign]


def _on_subclass(kind: type[Shiboken.Object], /, **options: object) -> None:
    super(Shiboken.Object, kind).__init_subclass__(**options)
    _guard(kind)


def _guard(kind: type) -> None:
    qt = [base for base in kind.__mro__ if base.__module__.startswith("PySide6")]
    for base in set(kind.__mro__).difference(qt):
        for name, member in list(vars(base).items()):
            is_new = isinstance(member, FunctionType) and member not in _spares and not name.startswith("_")
            if is_new and any(hasattr(each, name) for each in qt):
                if base.__module__.startswith("flowyard") or VIRTUAL.fullmatch(name):
                    member = _reporting(member)
                    setattr(base, name, member)
                _spares[member] = [member] * SPARES


def _reporting(override: Callable[..., object]) -> Callable[..., object]:
    @wraps(override)
    def guarded(*arguments: object, **options: object) -> object:
        try:
            return override(*arguments, **options)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return None

    return guarded
