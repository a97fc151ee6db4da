"""Start one of the programs in inside/, in a Python that may not have rparity."""

import sys
from importlib import import_module

import_module(f"inside.{sys.argv[1]}").main(*sys.argv[2:])
