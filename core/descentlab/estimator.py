"""A scikit-learn regressor and classifier, for pipelines and grid searches. They need the `sklearn` extra."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from descentlab.api import autofit, train
from descentlab.common.arrays import Floats
from descentlab.common.errors import OptionError
from descentlab.common.frames import check_same_rows, collected, is_series
from descentlab.data.from_arrays import row_weights
from descentlab.data.keys import content_keys
from descentlab.reading.frames import is_plain


class _Descent(BaseEstimator):  # type: ignore[misc]
    def _fit(self, X: Any, y: NDArray[Any], sample_weight: Any, classes: bool) -> None:
        settings = self.get_params(deep=False)
        state = settings.pop("random_state")
        seed = int(state if isinstance(state, int | np.integer) else check_random_state(state).randint(2**31 - 1))
        if isinstance(self.hidden, str) and self.hidden == "auto":
            if settings.get("loss", "squared") != "squared":
                raise OptionError('Auto-fit uses the squared loss, so hidden="auto" cannot go with another.')
            self.model_ = autofit(X, y, classes=classes, sample_weight=sample_weight, seed=seed)
        else:
            self.model_ = train(X, y, classes=classes, sample_weight=sample_weight, seed=seed, **settings).model
        # scikit-learn sets the names only for a data frame.
        if hasattr(self, "feature_names_in_") and not self._takes_frames:
            named = zip(self.model_.inputs, self.feature_names_in_, strict=True)
            inputs = tuple(variable._replace(column=str(name)) for variable, name in named)
            self.model_ = replace(self.model_, inputs=inputs, named=True)

    def _checked_to_fit(self, X: Any, y: Any, sample_weight: Any, **about_y: bool) -> tuple[Any, Any]:
        """A frame that holds more than numbers stays a frame."""
        check_same_rows({"X": X, "y": y, "sample_weight": sample_weight})
        X = collected(X)
        self._takes_frames = not (is_series(X) or is_plain(X))
        if self._takes_frames:
            y = validate_data(self, y=y, **about_y)
            return validate_data(self, X, skip_check_array=True), y
        X, y = validate_data(self, X, y, dtype=float, **about_y)
        return X, y

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, collected(X), dtype=float, reset=False, skip_check_array=self._takes_frames)


class DescentRegressor(RegressorMixin, _Descent):  # type: ignore[misc]
    """One network, with the settings of `descentlab.train`; or, with hidden="auto", whatever Auto-fit chooses.

    After `fit`, `model_` is the Descent Lab model, which can be saved and exported.

    >>> X = np.linspace(-3, 3, 50)[:, None]
    >>> DescentRegressor(hidden=5, loss="huber", decay=0.001).fit(X, np.sin(X[:, 0])).predict([[1.0]]).round(1)
    array([0.8])
    """

    def __init__(
        self,
        hidden: Any = (10,),
        *,
        activation: str = "tanh",
        decay: float = 0.1,
        loss: Any = "squared",
        optimiser: Any = "auto",
        max_epochs: int = 100,
        validation: float = 0.0,
        random_state: Any = 0,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.decay = decay
        self.loss = loss
        self.optimiser = optimiser
        self.max_epochs = max_epochs
        self.validation = validation
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """X is (rows, inputs), y is (rows,) or (rows, targets), and `sample_weight` is (rows,)."""
        X, y = self._checked_to_fit(X, y, sample_weight, multi_output=True, y_numeric=True)
        self._fit(X, y, sample_weight, classes=False)
        return self

    def predict(self, X: Any) -> Floats:
        X = self._checked(X)
        return self.model_.predict(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class DescentClassifier(ClassifierMixin, _Descent):  # type: ignore[misc]
    """One network, trained with the cross-entropy; or, with hidden="auto", Auto-fit's calibrated model.

    After `fit`, `classes_` has the sorted labels, and `model_` is the Descent Lab model.

    >>> X = np.linspace(-3, 3, 50)[:, None]
    >>> DescentClassifier(hidden=5).fit(X, np.where(abs(X[:, 0]) < 1, "in", "out")).predict([[0.0], [2.5]]).tolist()
    ['in', 'out']
    """

    def __init__(
        self,
        hidden: Any = (10,),
        *,
        activation: str = "tanh",
        decay: float = 0.5,
        optimiser: Any = "auto",
        max_epochs: int = 300,
        validation: float = 0.0,
        random_state: Any = 0,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.decay = decay
        self.optimiser = optimiser
        self.max_epochs = max_epochs
        self.validation = validation
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """X is (rows, inputs); y, each row's label, and `sample_weight` are (rows,)."""
        X, y = self._checked_to_fit(X, y, sample_weight)
        check_classification_targets(y)
        self.classes_, positions = np.unique(y, return_inverse=True)
        if self._takes_frames:
            self._fit(X, y, sample_weight, classes=True)
            return self
        weights = np.ones(len(y)) if sample_weight is None else row_weights(sample_weight, len(y))
        # The path of training depends on the rows' order. So they are sorted, and copies become one weighted row.
        _, rows, copies = np.unique(content_keys([*X.T, positions], len(y)), return_index=True, return_inverse=True)
        sums = np.bincount(copies, weights)
        self._fit(X[rows], y[rows], None if (sums == 1).all() else sums, classes=True)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """(rows, classes), in the order of `classes_`. A class whose rows all had weight 0 has probability 0."""
        X = self._checked(X)
        probabilities = np.zeros((len(X), len(self.classes_)))
        probabilities[:, np.isin(self.classes_, self.model_.classes)] = self.model_.predict_proba(X)
        return probabilities

    def predict(self, X: Any) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[likeliest]
        return labels
