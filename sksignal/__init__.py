"""From sensor recordings to a diagnosis of the machine, with scikit-learn."""

from lazy_loader import attach_stub

__version__ = "0.2.0"

# The public names are listed in __init__.pyi. Each is imported when it is first used,
# so that a program pays only for the libraries that it needs.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
