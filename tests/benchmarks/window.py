"""The window under load: frames, two spirals, Stop, races, surfaces and animations. It needs a screen or Xvfb."""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median
from time import perf_counter, thread_time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton
from speed_cases import friedman

import descentlab as dl
from descentlab.optimise.catalogue import OPTIMISERS
from descentlab.problems.plane import Plane
from descentlab.project.project import Project, RacePlan
from descentlab.project.setup import Source, built_in, suggested
from descentlab.reading.table import Column, Table
from descentlab.training.run import Run
from descentlab.training.surface import largest_pair, surface
from descentlab_gui.app import configure_process
from descentlab_gui.state.jobs import Job
from descentlab_gui.widgets.turns import Turns
from descentlab_gui.window import dialogs
from descentlab_gui.window.main_window import MainWindow

SECONDS = 3.0
HOME = tempfile.TemporaryDirectory()


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def until(condition):
    """Seconds until it holds, and the longest time for which the window did not answer."""
    began = last = perf_counter()
    gap = 0.0
    while not condition():
        pause(0.004)
        gap, last = max(gap, perf_counter() - last), perf_counter()
    return perf_counter() - began, gap


def endless(setup, optimiser):
    stopping = replace(setup.stopping, goal=None, max_epochs=10**7, patience=None, min_gradient=None)
    return replace(setup, optimiser=dl.optimiser(optimiser), stopping=stopping)


class Paints(QObject):
    def __init__(self, widget):
        super().__init__()
        self.times = []
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.times.append(perf_counter())
        return False


class Bench:
    def __init__(self):
        self.window = MainWindow()
        self.workspace = self.window.workspace
        self.window.resize(1366, 768)
        self.window.show()
        self.workspace.runner.watching = False

    def idle(self):
        turns = [*self.window.findChildren(Turns), *QApplication.instance().findChildren(Turns)]
        return not any(work.busy for work in [*self.window.findChildren(Job), *turns])

    def use(self, setup, optimiser=None):
        self.workspace.open(Project(endless(setup, optimiser) if optimiser else setup))
        until(self.idle)
        pause(0.1)

    def stop_seconds(self):
        self.window.commands.stop.trigger()
        return until(lambda: not self.workspace.runner.running)[0]

    def frames(self, name, setup, optimiser):
        speeds, rates, gaps, stops = [], [], [], []
        for _ in range(3):
            self.use(setup, optimiser)
            alone, deadline = Run(self.workspace.preview.experiment), perf_counter() + SECONDS
            alone.advance(lambda deadline=deadline: perf_counter() > deadline)
            self.use(setup, optimiser)
            self.window.commands.train.trigger()
            paints, began = Paints(self.window.training.fit.canvas.layer), perf_counter()
            ticks = []
            self.workspace.frame.connect(tick := lambda ticks=ticks: ticks.append(perf_counter()))
            pause(SECONDS)
            spent, epochs = perf_counter() - began, self.workspace.focus.epochs
            self.workspace.frame.disconnect(tick)
            # When epochs are slower than frames there is nothing new to paint, so frames are counted instead.
            times = paints.times if epochs > 100 * SECONDS else ticks
            speeds.append(epochs / spent / (alone.epochs / SECONDS))
            rates.append(len(times) / spent)
            gaps.append(np.diff([began, *times]).max())
            stops.append(self.stop_seconds())
        print(
            f"{name}: {median(rates):.1f} frames/s, worst gap {1e3 * max(gaps):.0f} ms, {median(speeds):.2f} of the "
            f"speed alone, Stop in {1e3 * max(stops):.0f} ms",
            flush=True,
        )

    def spirals(self, seeds=20):
        """From F5 until the window shows the result. Processor time tells the truth on a busy machine too."""
        waits, rates, solved, usual = [], [], 0, built_in("spirals")
        for seed in range(seeds):
            self.use(replace(usual, seed=seed))
            paints, began = Paints(self.window.training.fit.canvas.layer), perf_counter()
            self.window.commands.train.trigger()
            until(lambda: self.workspace.selected and not self.workspace.runner.running)
            waits.append(perf_counter() - began)
            rates.append((len(paints.times) - 1) / np.ptp(paints.times) if len(paints.times) > 1 else 0)
            run, data = self.workspace.focus, self.workspace.dataset
            is_right = run.problem.predictions(run.flat_weights, data.raw).argmax(axis=1) == data.y[:, 0]
            solved += is_right.all() and waits[-1] < 2
        print(
            f"Two spirals: {solved} of {seeds} seeds have every point right within 2 s; median {median(waits):.2f} s, "
            f"worst {max(waits):.2f} s; the map at {median(rates):.1f} frames/s"
        )
        # A watched run takes its first epochs more slowly than frames come, and then there is nothing new to paint.
        for name, setup, watching in (
            ("Full speed, without end", endless(usual, "adam"), False),
            ("Watch", usual, True),
        ):
            self.use(setup)
            self.workspace.runner.watching = watching
            paints, began, work = Paints(self.window.training.fit.canvas.layer), perf_counter(), thread_time()
            self.window.commands.train.trigger()
            until(lambda began=began: perf_counter() > began + SECONDS or not self.workspace.runner.running)
            frames, work = len(paints.times), thread_time() - work
            print(
                f"Their map at {name}: {frames / (perf_counter() - began):.1f} frames/s, {1e3 * work / frames:.1f} ms "
                "of the window's thread for each"
            )
            self.stop_seconds()
        self.workspace.runner.watching = False
        self.adding_points()

    def adding_points(self):
        fit, waits = self.window.training.fit, []
        next(tool for tool in fit.tools.findChildren(QToolButton) if tool.text() == "A").click()
        for i in range(20):
            began = perf_counter()
            viewport = fit.canvas.widget.viewport()
            QTest.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=viewport.rect().center() + QPoint(5 * i, 0))
            QApplication.processEvents()
            waits.append(perf_counter() - began)
            pause(0.15)
        print(f"Adding a point: median {1e3 * median(waits):.0f} ms, worst {1e3 * max(waits):.0f} ms", flush=True)

    def stopping(self, setup):
        worst = {}
        for key in OPTIMISERS:
            self.use(setup, key)
            self.window.commands.train.trigger()
            pause(0.4)
            worst[key] = self.stop_seconds()
        print(
            f"Stop on 200,000 rows, worst of all methods: {1e3 * max(worst.values()):.0f} ms "
            f"({max(worst, key=worst.get)})"
        )

    def race(self):
        self.use(built_in("sincos"))
        self.window.show_view("Compare")
        self.workspace.edit(plan=RacePlan(methods=tuple(OPTIMISERS), seeds=10))
        pause(0.2)
        self.window.commands.race.trigger()
        seconds, gap = until(lambda: not self.window.long_tasks.busy)
        print(f"Race of {len(OPTIMISERS)} methods x 10 seeds: {seconds:.1f} s, worst gap {1e3 * gap:.0f} ms")
        self.window.show_view("Training")

    def surfaces(self, large):
        self.use(built_in("sunspots"))
        self.window.commands.train.trigger()
        until(self.idle)
        run, plot = self.workspace.focus, self.window.training.surface
        cost = run.problem.objective().cost
        for kind, pair in (
            ("two largest", largest_pair(run.flat_weights)),
            ("two units", (1, 14)),
            ("one unit", (1, 2)),
        ):
            plane, began = Plane.of_pair(run.flat_weights, pair), perf_counter()
            found = surface(run.problem, plane, (-2, 2, -2, 2), 200)
            ours = perf_counter() - began
            points = plane.weights_at(np.stack(np.meshgrid(found.a, found.b), -1).reshape(-1, 2))
            began = perf_counter()
            for weights in points:
                cost(weights)
            print(
                f"200 x 200 surface, {kind}: {1e3 * ours:.1f} ms, {(perf_counter() - began) / ours:.0f} times faster "
                "than point by point"
            )
        plot.fill.click()
        plot.in_relief.click()
        until(self.idle)
        pause(0.2)
        centre, paints = plot.relief.rect().center(), Paints(plot.relief)
        QTest.mousePress(plot.relief, Qt.MouseButton.LeftButton, pos=centre)
        for i in range(90):
            QTest.mouseMove(plot.relief, centre + QPoint(3 * i, 0))
            until(lambda i=i: QApplication.processEvents() or len(paints.times) >= i)
        print(f"Turning the relief, filling the window: {(len(paints.times) - 1) / np.ptp(paints.times):.0f} frames/s")
        QTest.mouseRelease(plot.relief, Qt.MouseButton.LeftButton, pos=centre)
        plot.in_relief.click()
        self.use(replace(large, stopping=replace(large.stopping, max_epochs=5)))
        self.window.commands.train.trigger()
        until(lambda: not self.workspace.runner.running and plot.is_current)
        for mode in ("principal", "slice"):
            plot.mode.choose(mode)
            plot.refresh()
            print(f"First surface on 200,000 rows, {mode}: {1e3 * until(lambda: plot.is_current)[0]:.0f} ms")
        plot.fill.click()

    def animations(self):
        window = self.window
        dialogs.save_path = lambda *_: Path(HOME.name) / "film.gif"
        for key, name in (("sincos", "error"), ("sincos", "surface"), ("spirals", "fit")):
            self.use(built_in(key))
            window.commands.train.trigger()
            until(lambda: self.workspace.selected and not self.workspace.runner.running)
            menu = getattr(window.training, name).menu
            next(action for action in menu.actions() if "GIF" in action.text()).trigger()
            seconds, gap = until(lambda: not window.animator.job.busy)
            size = window.animator.path.stat().st_size
            print(f"Animation of {key}, {name}: {seconds:.1f} s, {size / 1e6:.1f} MB, worst gap {1e3 * gap:.0f} ms")


def main():
    os.environ.update(XDG_CONFIG_HOME=HOME.name, XDG_DATA_HOME=HOME.name)
    application = QApplication([])
    configure_process()
    X, y = friedman(200_000)
    columns = tuple(Column(name, "number", values.copy()) for name, values in zip("abcdefghy", [*X.T, y], strict=True))
    large, bench = suggested(Source(Table(columns, "200,000 rows"))), Bench()
    large = replace(large, recipe=replace(large.recipe, validation=0, test=0))
    parts = sys.argv[1:] or ["frames", "spirals", "stop", "race", "surfaces", "animations"]
    if "frames" in parts:
        bench.frames("sin-cos, momentum", built_in("sincos"), "momentum")
        bench.frames("sunspots, Adam", built_in("sunspots"), "adam")
        bench.frames("200,000 rows, BFGS", large, "bfgs")
    if "spirals" in parts:
        bench.spirals()
    if "stop" in parts:
        bench.stopping(large)
    if "race" in parts:
        bench.race()
    if "surfaces" in parts:
        bench.surfaces(large)
    if "animations" in parts:
        bench.animations()
    bench.window.close()
    application.quit()


if __name__ == "__main__":
    main()
