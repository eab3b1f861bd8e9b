"""Correspondence analysis and its family, with the uncertainty included."""

import lazy_loader

# The public names are listed in __init__.pyi, and imported on first use: scikit-learn alone takes a second.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)  # type: ignore[no-untyped-call]
