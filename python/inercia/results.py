"""The types that tests, bootstraps, clusterings and descriptions return.

They are here to be read about, and for annotations and ``isinstance``. Do not construct them yourself.
"""

from .cluster._description import AxesDescription, GroupDescription
from .cluster._factor_tree import FactorTree
from .cluster._partition import Stability
from .cluster._significance import SignificanceCut
from .cluster._suggestion import Suggestion
from .cluster._table_tree import TableTree
from .factor.contingency._closeness import ClosenessTest
from .factor.contingency._independence import IndependenceTest
from .factor.latent._bootstrap import FactorBootstrap, StructureBootstrap
from .factor.latent._tests import ChiSquare, FactorsTest, FitTest
from .factor.numeric._parallel_analysis import ParallelAnalysis
from .models._confusion import Confusion
from .models.components._cross_validation import CrossValidation
from .models.discriminant._bootstrap import DiscriminantBootstrap
from .models.discriminant._results import FisherFunction, LeaveOneOut
from .models.regression._mediation_test import MediationTest
from .models.regression._term_tests import TermsTest
from .resample._axes_test import AxesTest
from .resample._bootstrap import Bootstrap
from .resample._estimates import ParameterBootstrap
from .resample._map_regions import DeltaRegions
from .resample._own_tests import StatisticTest
from .resample._pvalues import SimulatedTest
from .resample._regions import Regions
from .views._text import Text

__all__ = [
    "AxesDescription",
    "AxesTest",
    "Bootstrap",
    "ChiSquare",
    "ClosenessTest",
    "Confusion",
    "CrossValidation",
    "DeltaRegions",
    "DiscriminantBootstrap",
    "FactorBootstrap",
    "FactorTree",
    "FactorsTest",
    "FisherFunction",
    "FitTest",
    "GroupDescription",
    "IndependenceTest",
    "LeaveOneOut",
    "MediationTest",
    "ParallelAnalysis",
    "ParameterBootstrap",
    "Regions",
    "SignificanceCut",
    "SimulatedTest",
    "Stability",
    "StatisticTest",
    "StructureBootstrap",
    "Suggestion",
    "TableTree",
    "TermsTest",
    "Text",
]
