from dataclasses import replace

import numpy as np

import descentlab as dl
from descentlab.problems.landscapes import Rosenbrock
from descentlab.project.function_setup import function_setup
from descentlab.project.project import Project
from descentlab.project.reworking import with_dial, with_landscape, with_start
from descentlab.project.setup import built_in
from descentlab.training.experiment import Experiment
from descentlab.training.run import finished


def test_a_drag_that_comes_after_other_data_was_opened_changes_nothing():
    setup = function_setup(Rosenbrock())
    start = np.array(setup.start)
    run = finished(Experiment(setup.source.function, dl.optimiser("momentum"), setup.stopping, start=start))
    before = Project(setup).with_run(run, "Momentum", setup.source)
    assert with_dial(before, [1], "momentum", 0.5).entries != before.entries
    moved_on = replace(before, setup=built_in("sincos"))
    assert with_dial(moved_on, [1], "momentum", 0.5).entries == before.entries
    assert with_start(moved_on, [1], start, start + 1).entries == before.entries
    assert with_landscape(moved_on, Rosenbrock()) is moved_on
