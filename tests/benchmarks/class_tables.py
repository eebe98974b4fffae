"""The real tables of the benchmarks of classes: public files from a folder, and those of scikit-learn and R."""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, load_wine

import descentlab as dl

FILES = {
    "banknote": "banknote_authentication.csv",
    "breast cancer": "breast-cancer-wisconsin.data",
    "ecoli": "ecoli.csv",
    "german credit": "german.csv",
    "glass": "glass.csv",
    "haberman": "haberman.csv",
    "iris": "iris.csv",
    "mammography": "mammography.csv",
    "phoneme": "phoneme.csv",
    "pima": "pima-indians-diabetes.csv",
    "sonar": "sonar.csv",
    "wheat seeds": "wheat-seeds.csv",
}
CARRIED = {"tumours": load_breast_cancer, "cultivars": load_wine, "digits": load_digits}
# R's package and item, the target, and the columns that are left out.
UNSEEN = {
    "defaults": ("ISLR", "Default", "default", ()),
    "orange juice": ("ISLR", "OJ", "Purchase", ()),
    "attrition": ("modeldata", "attrition", "Attrition", ()),
    "churn": ("modeldata", "mlc_churn", "churn", ("state",)),
    "credit status": ("modeldata", "credit_data", "Status", ()),
    "lengths of jobs": ("modeldata", "hpc_data", "class", ()),
    "cells": ("modeldata", "cells", "class", ("case",)),
    "scat": ("modeldata", "scat", "Species", ()),
    "penguins' sex": ("modeldata", "penguins", "sex", ()),
    "olive oils": ("dslabs", "olive", "area", ("region",)),
    "Swiss labour": ("AER", "SwissLabor", "participation", ()),
    "mortgages": ("AER", "HMDA", "deny", ()),
    "Titanic": ("carData", "TitanicSurvival", "survived", ()),
    "crabs": ("MASS", "crabs", "sp", ("index",)),
    "votes": ("carData", "BEPS", "vote", ()),
    "spam": ("DAAG", "spam7", "yesno", ()),
}


def from_file(path):
    """Every fit gets the same numbers: a column of 0 and 1 for each word, and the median for a missing value."""
    table = dl.read_table(path)
    columns = []
    for name in dict.fromkeys(variable.column for variable in dl.prepare(table).inputs):
        values = table[name].values
        if values.dtype == object:
            columns += [values == word for word in sorted(set(values))]
        else:
            columns.append(np.where(np.isnan(values), np.nanmedian(values), values))
    return np.array(columns, float).T, np.unique(table.columns[-1].values, return_inverse=True)[1]


def real_tables(folder=None):
    for name, file in FILES.items():
        if folder and (path := next(Path(folder).rglob(file), None)):
            yield name, *from_file(path)
    for name, load in CARRIED.items():
        yield name, *load(return_X_y=True)


def unseen():
    """Tables that played no part in tuning."""
    from real_tables import from_r  # The other benchmarks of classes do without R's data.

    for name, source in UNSEEN.items():
        yield name, *from_r(*source, are_classes=True)
