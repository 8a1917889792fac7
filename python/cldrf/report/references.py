"""The works that a methods paragraph may cite. Its list holds just those that it does."""

import re

_WORKS = {
    "Barnard and Rubin 1999": "Small-sample degrees of freedom with multiple imputation. Biometrika 86, 948–955.",
    "Bell and McCaffrey 2002": "Bias reduction in standard errors for linear regression with multi-stage samples. "
    "Survey Methodology 28, 169–181.",
    "Cameron, Gelbach and Miller 2011": "Robust inference with multiway clustering. Journal of Business & Economic "
    "Statistics 29, 238–249.",
    "Cerqua, Di Stefano and Mattera 2024": "The Clustered Dose-Response Function Estimator for continuous treatment "
    "with heterogeneous treatment effects. arXiv:2409.08773.",
    "Chernozhukov and others 2018": "Double/debiased machine learning for treatment and structural parameters. The "
    "Econometrics Journal 21, C1–C68.",
    "Chernozhukov and others 2026": "Long story short: omitted variable bias in causal machine learning. "
    "Review of Economics and Statistics. doi:10.1162/REST.a.1705.",
    "Cinelli and Hazlett 2020": "Making sense of sensitivity: extending omitted variable bias. Journal of the Royal "
    "Statistical Society B 82, 39–67.",
    "Hirano and Imbens 2004": "The propensity score with continuous treatments. In Applied Bayesian Modeling and "
    "Causal Inference from Incomplete-Data Perspectives, 73–84. Wiley.",
    "Huling, Greifer and Chen 2024": "Independence weights for causal inference with continuous treatments. Journal of "
    "the American Statistical Association 119, 1657–1670.",
    "Hunter 1976": "An upper bound for the probability of a union. Journal of Applied Probability 13, 597–603.",
    "VanderWeele and Ding 2017": "Sensitivity analysis in observational research: introducing the E-value. Annals of "
    "Internal Medicine 167, 268–274.",
    "Wilson 1927": "Probable inference, the law of succession, and statistical inference. Journal of the American "
    "Statistical Association 22, 209–212.",
    "Wood and Fasiolo 2017": "A generalized Fellner-Schall method for smoothing parameter optimization with "
    "application to Tweedie location, scale and shape models. Biometrics 73, 1071–1081.",
}


def cited(paragraph: str) -> list[str]:
    words = re.sub(r"[\s(]+", " ", paragraph)
    return [f"{key[:-5]} ({key[-4:]}). {work}" for key, work in _WORKS.items() if key in words]
