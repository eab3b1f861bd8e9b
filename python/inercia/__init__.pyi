from . import kernels as kernels
from ._errors import InerciaWarning as InerciaWarning
from .factor._ca import CA as CA
from .factor._cloud import Cloud as Cloud
from .factor._independence import independence_test as independence_test
from .resample._wishart import wishart_point as wishart_point
from .tables._read import read_table as read_table
