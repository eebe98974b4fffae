"""Follows one shape of network along a path of weight decays, to the best of them.

Scores are mean squared errors on targets of deviation 1. A network's best decay is about the variance of the noise,
and a score estimates that from above. So each design starts with a decay near the best score so far.
For classes a score is a log loss, which serves as well.
"""

from collections.abc import Callable, Sequence

from descentlab.autofit.folds import Candidate, Design, Fit, Folds
from descentlab.autofit.repertoire import repertoire_for

# Epochs from a random start, and from a neighbouring decay.
FRESH_EPOCHS = 20
WARM_EPOCHS = 10
# A design starts with this many times the expected decay, since it is safer to relax a smooth fit than the reverse.
CAUTION = 2
# Steps along the path of decays. Going down, a step also drops at once to a few times the score, if that is lower.
_DECAY_UP = 2.5
_DECAY_DOWN = 3
_MOST_DECAY_PER_SCORE = 4
# Below this share of the score, a decay no longer restrains anything. The floor is for data without noise.
_LEAST_DECAY_PER_SCORE = 0.1
_LEAST_DECAY = 1e-14
_LONGEST_PATH = 9
_STILL_HELPING = 0.995  # A step must bring the score below this share of the best, or the path ends.

# A sharp start is tried if the noise in most rows is below the first share of the score, or the score is above the
# second, which means that little has been learnt.
_QUIET = 0.2
_POOR_SCORE = 0.5
_SHARP_EPOCHS = 50
_MOST_SHARP_WORK = 0.4  # With more rows, the usual path finds such features by itself.

Judge = Callable[[Design, Sequence[Fit], int], Candidate]


def judged_linear(folds: Folds) -> Candidate:
    repertoire = repertoire_for(folds.dataset)
    return folds.judge(repertoire.linear, folds.fresh(repertoire.linear), repertoire.linear_epochs)


def first_design(folds: Folds, linear: Candidate) -> Design:
    return Design(repertoire_for(folds.dataset).first, CAUTION * linear.score)


def follow_decay(
    folds: Folds, start: Candidate, judge: Judge, work_left: Callable[[], float], still_helping: float = _STILL_HELPING
) -> list[Candidate]:
    """Lower the decay while that helps; if it did harm at once, raise it. Gives the best, and the next below."""
    path = [start]
    best = start
    for rising in (False, True):
        latest = start
        helping = True
        while helping and len(path) < _LONGEST_PATH and work_left() > 0:
            latest = judge(start.design._replace(decay=_next_decay(latest, rising)), latest.fits, WARM_EPOCHS)
            path.append(latest)
            helping = latest.score < still_helping * best.score
            if latest.score < best.score:
                best = latest
        if best is not start or latest.score < repertoire_for(folds.dataset).harmful * start.score:
            break
    # A slightly overfitted network is poor alone, but often helps an average.
    looser = [candidate for candidate in path if candidate.design.decay < best.design.decay]
    return [best, *looser[:1]]


def try_sharp(folds: Folds, leader: Candidate, judge: Judge, work_left: Callable[[], float]) -> list[Candidate]:
    """Start afresh with next to no decay. A peak or a ripple gains nothing from the first steps along the path."""
    noise = folds.noise(leader.predicted)
    sharp = repertoire_for(folds.dataset).sharp
    design = sharp._replace(decay=min(noise, sharp.decay) + _LEAST_DECAY)
    is_promising = noise < _QUIET * leader.score or leader.score > _POOR_SCORE
    if not (is_promising and folds.price(design, _SHARP_EPOCHS) <= min(work_left(), _MOST_SHARP_WORK)):
        return []
    start = judge(design, folds.fresh(design), _SHARP_EPOCHS)
    if folds.x.shape[1] > 1:
        start = judge(design, folds.refocused(start), FRESH_EPOCHS)
    return follow_decay(folds, start, judge, work_left) if start.score < leader.score else []


def _next_decay(latest: Candidate, rising: bool) -> float:
    if rising:
        decay = _DECAY_UP * latest.design.decay
    else:
        decay = min(latest.design.decay / _DECAY_DOWN, _MOST_DECAY_PER_SCORE * latest.score)
    return max(decay, _LEAST_DECAY_PER_SCORE * latest.score, _LEAST_DECAY)
