from . import harness as harness
from . import methods as methods
from . import reference as reference
from .harness.api import check as check
from .harness.programs.comparison import compare as compare
from .harness.reading.data import load_data as load_data
from .harness.watching.block import watch as watch
from .harness.watching.script import verify as verify

__version__: str
