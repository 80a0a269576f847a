"""Drives an installed VASSAL 3.7, whose folder HEXREFEREE_VASSAL names. See `driver` and `play`."""

import pytest
from support.vassal.driver import Vassal
from support.vassal.play import Play
from support.vassal.process import VassalError, why_unavailable

needs_vassal = pytest.mark.skipif(bool(why_unavailable()), reason=why_unavailable())

__all__ = ["Play", "Vassal", "VassalError", "needs_vassal"]
