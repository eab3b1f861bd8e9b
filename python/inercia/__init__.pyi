from . import kernels as kernels
from ._errors import InerciaWarning as InerciaWarning
from .cluster._apc import is_apc as is_apc
from .cluster._categorical import CategoricalTree as CategoricalTree
from .cluster._categorical import categorical_ward as categorical_ward
from .cluster._linkage import linkage as linkage
