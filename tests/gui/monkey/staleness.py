"""What must hold of a window, whatever was done in it."""

from dataclasses import replace

from driving import until
from unfinished import layout_items_held

from descentlab_gui.plots.marks import Line


def check_nothing_is_stale(lab):
    window = lab.window
    window.commands.stop.trigger()
    window.animator.cancel()
    window.workspace.player.pause()
    lab.settle()
    window.commands.stop.trigger()
    window.show_view("Training")
    window.workspace.inspect(None)
    window.enlarger.go_back()
    lab.settle()
    assert layout_items_held() == 0
    workspace = lab.workspace
    assert workspace.picked.table is workspace.setup.source.table
    assert workspace.excluded_rows.tolist() == list(workspace.setup.recipe.excluded)
    assert all(run.stop_reason for run in lab.runs)
    assert [row.stands_for for row in window.runs.table.rows] == list(workspace.project.entries)
    curves = {mark.key[0]: len(mark.y) for mark in window.training.gradient.picture.marks if isinstance(mark, Line)}
    assert curves == {entry.run: entry.run.history.length for entry in workspace.shown if entry.run.history.length}
    if pattern := workspace.setup.source.pattern:
        assert pattern.table()["x"].values.tolist() == workspace.setup.source.table["x"].values.tolist()
    if function := workspace.setup.source.function:
        assert all(entry.run.problem is function for entry in workspace.shown)
        assert not workspace.follower.is_moving
        until(lambda: window.training.ground.caption_for(workspace.focus) or workspace.epoch is not None, 10)
        return
    assert len({bool(entry.run.problem.dataset.classes) for entry in workspace.shown}) <= 1
    if focus := workspace.focus:
        assert workspace.dataset is None or workspace.dataset.origin == (
            workspace.setup.source.table,
            workspace.setup.recipe,
        )
        assert focus.problem.dataset.origin[0] is workspace.setup.source.table
        if focus.problem.size > 1:
            until(lambda: window.training.surface.is_current, 10)
            assert window.training.surface.drawn.scene.run.problem.dataset is focus.problem.dataset
        else:
            assert not window.training.surface.isVisible()  # An equation with one parameter has no plane.
    view = lab.show("Model")
    if offered := view.current_model():
        assert view.shown.model is offered.model()
    workspace.edit(plan=replace(workspace.project.plan, seeds=2))
