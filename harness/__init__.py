"""Run both sides, compare, explain, record and report.

Names are imported on first use, so the command line and the pytest plugin start quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
