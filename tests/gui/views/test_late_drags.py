from dataclasses import replace

from driving import until

from descentlab.project.setup import built_in
from descentlab_gui.state.following import Follower


def test_a_drag_that_is_still_at_work_does_not_bring_back_the_data_before(lab):
    workspace = lab.workspace
    follower = Follower(workspace)
    follower.ask(lambda project: replace(project, setup=replace(project.setup, seed=5)), "seed")
    assert follower.job.busy
    workspace.edit("data", setup=built_in("sunspots"))
    opened = workspace.setup
    follower.grab()
    until(lambda: not follower.job.busy)
    follower.release()
    assert workspace.setup == opened
