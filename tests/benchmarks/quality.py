"""Auto-fit's test error, time and intervals, beside CatBoost with its defaults, extra trees and the linear model."""

import argparse
import warnings
from time import perf_counter

import class_tables
import numpy as np
import quality_tables
import real_tables
from catboost import CatBoostClassifier, CatBoostRegressor
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import descentlab as dl
from descentlab.model.diagnostics import LINEAR, NETWORK, assess

SPLITS = 3
QUIET = {"verbose": False, "allow_writing_files": False}
FOR_NUMBERS = (
    dl.autofit,
    lambda X, y: CatBoostRegressor(**QUIET).fit(X, y),
    lambda X, y: ExtraTreesRegressor(random_state=0).fit(X, y),
    lambda X, y: LinearRegression().fit(X, y),
)
FOR_CLASSES = (
    lambda X, y: dl.autofit(X, y, classes=True),
    lambda X, y: CatBoostClassifier(**QUIET).fit(X, y),
    lambda X, y: ExtraTreesClassifier(random_state=0).fit(X, y),
    lambda X, y: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(X, y),
)


def judge(X, y, are_classes):
    """Each fit's mean error and seconds, and the share of the test rows that are inside Auto-fit's 95% intervals."""
    fits = FOR_CLASSES if are_classes else FOR_NUMBERS
    errors, seconds, covered = np.zeros(len(fits)), np.zeros(len(fits)), np.nan if are_classes else 0.0
    for split in range(SPLITS):
        parts = train_test_split(X, y, test_size=0.25, stratify=y if are_classes else None, random_state=split)
        X_train, X_test, y_train, y_test = parts
        for i, fit in enumerate(fits):
            began = perf_counter()
            model = fit(X_train, y_train)
            seconds[i] += perf_counter() - began
            if are_classes:
                errors[i] += log_loss(y_test, model.predict_proba(X_test), labels=np.unique(y))
            else:
                errors[i] += root_mean_squared_error(y_test, model.predict(X_test))
            if i == 0 and not are_classes:
                low, high = model.predict_interval(X_test, 0.95)
                covered += np.mean((low <= y_test) & (y_test <= high))
    return errors / SPLITS, seconds / SPLITS, covered / SPLITS


def report(tables, are_classes):
    print("| Table | Rows | Error | ÷ CatBoost's | ÷ extra trees' | ÷ linear | Seconds | ÷ CatBoost's | Covered |")
    rows = []
    for name, X, y in tables:
        errors, seconds, covered = judge(X, y, are_classes)
        rows.append([*errors[0] / errors[1:], seconds[0], seconds[0] / seconds[1], covered])
        ratios = " | ".join(f"{ratio:.2f}" for ratio in rows[-1][:3])
        share = "" if are_classes else f"{covered:.1%}"
        times = f"{seconds[0]:.1f} | {rows[-1][4]:.1f}"
        print(f"| {name} | {len(y):,} | {errors[0]:.3g} | {ratios} | {times} | {share} |", flush=True)
    wins = sum(row[0] < 1 for row in rows)
    print(f"medians {np.median(rows, axis=0).round(3)}, worst {np.max(rows, axis=0).round(3)}; {wins} wins")


def sunspots():
    table = dl.built_in_table("sunspots")
    data = dl.prepare(table, target="Sunspots", inputs=[], time="Year", split="Period", lags=12)
    assessments = [assess(data, dl.autofit(data, seed=seed)) for seed in range(10)]
    for part, _ in data.split.tests:
        ours, linear = (
            [a.score(who, part, 0).rmse ** 2 / table["Sunspots"].values.var() for a in assessments]
            for who in (NETWORK, LINEAR)
        )
        print(
            f"{part}: NMSE {np.median(ours):.3f} (ten seeds: {min(ours):.3f} to {max(ours):.3f}), linear "
            f"{linear[0]:.3f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["tuned", "unseen", "smooth", "classes", "unseen-classes", "sunspots"]
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--data", help="a folder with the public files; without it those are left out")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    tables = {
        "tuned": real_tables.tuned(arguments.data),
        "unseen": real_tables.unseen(),
        "smooth": quality_tables.generated(),
        "classes": class_tables.real_tables(arguments.data),
        "unseen-classes": class_tables.unseen(),
    }
    for part in arguments.parts:
        if part == "sunspots":
            sunspots()
        else:
            report(tables[part], are_classes=part.endswith("classes"))


if __name__ == "__main__":
    main()
