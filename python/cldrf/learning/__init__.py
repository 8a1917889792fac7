"""`adjust=` a scikit-learn regressor: double machine learning on top of the usual fit.

The learnt dose and outcome join the covariates, and the core finds the clusters and the curves' shapes. Each curve is
then tilted until the orthogonal score of Chernozhukov and others (2018) is zero.
"""

from cldrf.learning.fitted import LearntFit
from cldrf.learning.learner import Learner, Learnt
from cldrf.learning.regressors import regressor_of

__all__ = ["Learner", "Learnt", "LearntFit", "regressor_of"]
