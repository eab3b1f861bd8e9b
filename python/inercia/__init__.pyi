from . import kernels as kernels
from ._errors import InerciaWarning as InerciaWarning
