"""What an assessment comes to, in sentences."""

from math import floor, isfinite, log10
from typing import NamedTuple

import numpy as np

from descentlab.common.arrays import Floats, Indices
from descentlab.common.wording import counted, number
from descentlab.data.describe import raw_rows
from descentlab.data.log_loss import LogLoss
from descentlab.model.class_verdict import about_each_class, confusion_of, per_cent
from descentlab.model.cross_validation import standard_error
from descentlab.model.diagnostics import COMMONEST, CROSS_VALIDATED, LAST_VALUE, LINEAR, NETWORK, OPEN_TABLE, Assessment
from descentlab.model.model import Model

CLEAR_GAIN = 0.01  # A model must be this much better than a simpler one to be said to beat it.
_LARGEST_GAIN_SHOWN = 0.99  # A gain that was rounded up to 100% would claim that there is no error at all.
_STRIKING_GAIN = 0.2  # Such a gain in log loss reads as fewer mistakes, though it may only be more certainty.
_LOGISTIC = "logistic regression"
_PLACES = {CROSS_VALIDATED: "in cross-validation", OPEN_TABLE: "on the open table"}


class _Rival(NamedTuple):
    """A predictor that is simpler than the model. The error comes first, so that the least rival is the best."""

    error: float
    name: str  # As it reads in a sentence.
    predicted: Floats


class Verdict(NamedTuple):
    wins: bool
    words: str


def headline(assessment: Assessment, output: int, uncertainty: float | None = None, error_only: bool = False) -> str:
    """Such as "RMSE 4.21 ± 0.15 and R² 0.936, in cross-validation on 1,030 rows". Give the `uncertainty` if known."""
    part = assessment.judges[0]
    if uncertainty is None:
        uncertainty = assessment.uncertainty(part, output)
    error, *others = assessment.score(NETWORK, part, output)
    metric = assessment.metric
    unit = assessment.dataset.targets[output].known_unit.partition(",")[0]
    figures = f"{metric.name} {plus_or_minus(error, uncertainty)} {unit}".strip()
    if assessment.model.classes:
        figures += "" if error_only else f" and balanced accuracy {per_cent(others[-1])}"
    elif others and isfinite(others[-1]):
        figures += f" and {metric.score_names[-1]} {short_of_one(others[-1])}"
    count = len(assessment.known(part, output))
    if part in _PLACES:
        return f"{figures}, {_PLACES[part]} over {counted(count, 'row')}"
    return f"{figures}, on {counted(count, f'{part.lower()} row')}"


def plus_or_minus(value: float, uncertainty: float) -> str:
    """With two digits of the uncertainty, and no more of the value than that."""
    if not (isfinite(value) and 0 < uncertainty < np.inf):
        return number(value)
    decimals = 1 - floor(log10(uncertainty))
    if not -8 < decimals < 8:
        return f"{number(value, 3)} ± {number(uncertainty, 2)}"
    return " ± ".join(f"{round(each, decimals):,.{max(decimals, 0)}f}" for each in (value, uncertainty))


def verdict(assessment: Assessment, output: int) -> Verdict:
    """Whether the model beats every simpler one on the rows that judge it best, and that in words."""
    on_error = verdict_on_error(assessment, output)
    return with_each_class(on_error, assessment) if assessment.model.classes else on_error


def with_each_class(on_error: Verdict, assessment: Assessment) -> Verdict:
    """Adds the part of a classifier's verdict that depends on its threshold, which is quick to make."""
    confusion = confusion_of(assessment, NETWORK, assessment.judges[0])
    finds_each_class, words = about_each_class(assessment.model, confusion, assessment.unknown_classes)
    return Verdict(on_error.wins and finds_each_class, f"{on_error.words} {words}")


def verdict_on_error(assessment: Assessment, output: int) -> Verdict:
    judges = [part for part in assessment.judges if len(assessment.known(part, output))]
    findings = [_against_rivals(assessment, part, output) for part in judges]
    sentences = [finding.words for finding in findings]
    if judges == ["Training"] or not judges:
        sentences.append("No rows were held out, so this says little about new data.")
    if judges == [OPEN_TABLE]:
        sentences.append("If it learnt from these rows, that flatters it.")
    if judges and assessment.model.coding.link_of(output).kind == "log":
        sentences += _in_per_cents(assessment, judges[0], output)
    sentences += _about_wild_rows(assessment, output)
    doubts = [decision.text for decision in assessment.dataset.decisions if decision.is_doubt]
    wins = bool(findings) and all(finding.wins for finding in findings) and not doubts
    return Verdict(wins, " ".join([*doubts, *sentences]))


def _in_per_cents(assessment: Assessment, part: str, output: int) -> list[str]:
    """Over decades, the mean error says nothing about the small values."""
    rows = assessment.known(part, output)
    actual = assessment.dataset.y[rows, output]
    if not actual.all():
        return []
    share = np.median(np.abs(assessment.predicted(NETWORK, part)[rows, output] / actual - 1))
    return [f"Half of its predictions are within {100 * share:.2g}%."] if share < 1 else []


def _about_wild_rows(assessment: Assessment, output: int) -> list[str]:
    """Rows that were set aside may be real, so the error with them is given too."""
    dataset = assessment.dataset
    part = assessment.judges[0]
    sentences = []
    if wild := assessment.wild:
        distance = f"more than {number(wild.limits[0], 3)}" if len(wild.limits) == 1 else "far"
        rows = wild.whole.split.parts.get(part, np.arange(len(dataset.y)))
        error = assessment.error_of(assessment.predicted(NETWORK, part)[rows, output], rows, output)
        sentences.append(
            f"All scores leave out {counted(int(wild.mask.sum()), 'wild row')} that it misses by {distance}; "
            f"with none left out, its {assessment.metric.name} {_place(part)} is {number(error)}."
        )
    if len(table_rows := dataset.wild_rows([dataset.targets[output].name])) and not dataset.series:
        predicted = assessment.model.outputs(raw_rows(dataset, table_rows))[:, output]
        actual = dataset.table[dataset.targets[output].column].values[table_rows]
        # The part stands for all the other rows, however few of them it has.
        rows = assessment.known(part, output)
        weights = np.r_[np.ones(len(actual)), np.full(len(rows), len(dataset.y) / max(len(rows), 1))]
        error = assessment.metric.overall(
            np.r_[predicted, assessment.predicted(NETWORK, part)[rows, output]],
            np.r_[actual, dataset.y[rows, output]],
            weights,
        )
        them = "it" if len(actual) == 1 else "them"
        sentences.append(
            f"The scores leave out {counted(len(actual), 'wild value')}; "
            f"with {them}, the {assessment.metric.name} would be {number(error)}."
        )
        if assessment.model.coding.link_of(output).kind == "log" and (actual > 0).all() and (predicted > 0).all():
            factor = np.exp(np.abs(np.log(actual / predicted)).max())
            sentences.append(f"{'It' if len(actual) == 1 else 'The farthest'} is off by a factor of {factor:,.1f}.")
    return sentences


def _against_rivals(assessment: Assessment, part: str, output: int) -> Verdict:
    subject = "this linear model" if assessment.model.is_linear else "the network"
    subject = "the model" if assessment.model.baseline or assessment.model.classes else subject
    subject = f"this {_LOGISTIC}" if assessment.model.classes and is_plain_linear(assessment.model) else subject
    subject = "the equation" if assessment.model.equation else subject
    where = _place(part).capitalize()
    if horizon := assessment.dataset.series and assessment.dataset.recipe.horizon:
        where = f"{'One step' if horizon == 1 else f'{horizon} steps'} ahead, {_place(part)},"
    own = assessment.error(NETWORK, part, output)
    rival = min(_rivals(assessment, part, output), key=lambda rival: rival.error)
    figures = f"{assessment.metric.name_in_text} {number(own)} against {number(rival.error)}"
    if not own < (1 - CLEAR_GAIN) * rival.error:
        outcome = "is no clear gain on" if own < rival.error else "does not beat"
        return Verdict(False, f"{where} {subject} {outcome} {rival.name} ({figures}).")
    rows = assessment.known(part, output)
    predicted = assessment.judged(NETWORK, part, output)

    def lead(some: Indices) -> float:
        errors = [assessment.error_of(each[some], rows[some], output) for each in (rival.predicted, predicted)]
        return errors[0] - errors[1]

    is_chance = rival.error - own < standard_error(lead, assessment.dataset.keys[rows])
    gain = min(1 - own / rival.error, _LARGEST_GAIN_SHOWN)
    doubt = ", which may be chance" if is_chance else ""
    if assessment.model.classes and rival.name == _LOGISTIC and gain > _STRIKING_GAIN:
        hits = [LogLoss().scores(each, assessment.dataset.y[rows]).accuracy for each in (predicted, rival.predicted)]
        if hits[0] <= hits[1]:
            words = f"has better probabilities than {rival.name} ({figures}){doubt}"
            return Verdict(True, f"{where} {subject} {words}, but its likeliest class is right no more often.")
    measure = assessment.metric.name_in_text if assessment.model.classes else "error"
    return Verdict(True, f"{where} {subject}'s {measure} is {gain:.0%} below that of {rival.name}{doubt}.")


def _rivals(assessment: Assessment, part: str, output: int) -> list[_Rival]:
    dataset = assessment.dataset
    rows = assessment.known(part, output)
    if dataset.classes:
        guesses = {"always guessing the commonest class": assessment.judged(COMMONEST, part, output)}
    else:
        trained = dataset.split.training[~np.isnan(dataset.y[dataset.split.training, output])]
        mean = np.average(dataset.y[trained, output], weights=dataset.weights_of(trained))
        guesses = {"always guessing the mean": np.full(len(rows), mean)}
    if assessment.model.baseline or not assessment.model.is_linear:
        guesses[_LOGISTIC if dataset.classes else "a linear model"] = assessment.judged(LINEAR, part, output)
    if LAST_VALUE in assessment.predictions:
        guesses["repeating the last value"] = assessment.judged(LAST_VALUE, part, output)
    return [_Rival(assessment.error_of(guess, rows, output), name, guess) for name, guess in guesses.items()]


def is_plain_linear(model: Model) -> bool:
    """Whether it is a linear model or a logistic regression, and nothing more."""
    return model.is_linear and not (model.baseline or model.equation)


def is_its_own_rival(assessment: Assessment) -> bool:
    """Whether the model is the linear rival in all but name. One that does without some inputs may not be."""
    if not is_plain_linear(assessment.model):
        return False
    part = assessment.judges[0]
    outputs = range(len(assessment.dataset.targets))
    errors = [(assessment.error(NETWORK, part, i), assessment.error(LINEAR, part, i)) for i in outputs]
    return all(abs(own - rival) <= CLEAR_GAIN * rival for own, rival in errors)


def shown_predictors(assessment: Assessment) -> list[str]:
    """Those to list in a table of scores, which should not hold a model against itself."""
    return [name for name in assessment.predictions if name != LINEAR or not is_its_own_rival(assessment)]


def _place(part: str) -> str:
    return _PLACES.get(part, f"on the {part.lower()} rows")


def short_of_one(value: float) -> str:
    """With digits enough not to be rounded up to 1."""
    return f"{value:.{min(max(2, 1 - floor(log10(1 - value))), 8)}f}" if -1e3 < value < 1 else number(value, 3)
