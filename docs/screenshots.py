"""Makes the manual's pictures. Run it in the project's environment: python docs/screenshots.py"""

import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE.parent / "tests" / folder) for folder in ("core", "gui")]


def open_lab(home):
    os.environ.update(XDG_CONFIG_HOME=str(home), XDG_DATA_HOME=str(home))
    os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if "DISPLAY" in os.environ else "offscreen")

    import pytest
    import unfinished
    from driving import Driver
    from PySide6.QtWidgets import QApplication

    from descentlab_gui.app import configure_process

    QApplication([])
    patches = pytest.MonkeyPatch()
    unfinished.keep_track(patches)
    configure_process()
    lab = Driver(patches, home)
    lab.workspace.runner.watching = False
    return lab


def main(home):
    lab = open_lab(home)
    window = lab.window

    from PySide6.QtWidgets import QDialog
    from samples import write_cooling, write_plant
    from series_files import write_sales

    def do(*actions):
        for action in actions:
            action()
            lab.settle()

    def shoot(name, widget=window):
        lab.settle()
        widget.grab().save(str(HERE / "images" / f"{name}.png"))

    train, workspace = window.commands.train.trigger, window.workspace
    bfgs = workspace.setup.optimiser
    for name in ("traingdm", "traincgp"):
        do(lambda name=name: lab.type("Optimiser", name), train)
    do(lambda: workspace.configure(optimiser=bfgs), train)
    shoot("training")
    do(lambda: window.show_view("Step"), lambda: workspace.inspect(21))
    shoot("step")
    do(window.commands.gallery.trigger)
    shoot("gallery", gallery := window.findChild(QDialog))
    gallery.reject()
    do(window.commands.examples["sunspot-surface"].trigger)
    shoot("surface")
    do(window.commands.examples["sincos-methods"].trigger)
    shoot("compare")
    do(window.commands.new.trigger)
    do(lambda: window.documents.open(write_plant(home / "plant.csv", 400)), lambda: window.show_view("Data"))
    shoot("data")
    do(window.commands.autofit.trigger)
    shoot("model")
    lab.tab(window.view("Model").tabs, "Inputs")
    lab.tab(window.view("Model").page("Inputs").sides, "Best inputs")
    lab.pick("Add a limit", "Pressure")
    lab.type("Highest Pressure", "4")
    shoot("profiler")
    do(lambda: window.documents.open(write_sales(home / "sales.csv")), window.commands.autofit.trigger)
    shoot("forecast")
    do(window.commands.new.trigger, lambda: lab.pick("Data", "Minimise a function"))
    lab.click_plot(window.training.surface, -1.2, 1)
    shoot("function")
    do(window.commands.new.trigger, lambda: window.documents.open(write_cooling(home / "cooling.csv")))
    do(window.commands.equation.trigger, lambda: lab.type("Equation", "a*exp(-Time/tau) + T_room"), train)
    do(lambda: window.show_view("Model"))
    shoot("equation")
    lab.dispose()


if __name__ == "__main__":
    (HERE / "images").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
