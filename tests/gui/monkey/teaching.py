"""Actions of someone who presents, or writes a guide or a report."""

from driving import pause
from PySide6.QtWidgets import QPlainTextEdit

from descentlab_gui.plots.card import Card
from descentlab_gui.widgets.growing_text import TextBox
from monkey.controls import Controls


class Teaching(Controls):
    def present(self):
        commands = self.lab.window.commands
        presenting = commands.presenting
        self.random.choice(
            [commands.play] * 12 + [presenting.side_panel] * 2 + [presenting.larger, presenting.usual]
        ).trigger()

    def enlarge(self):
        if card := self.any_of(Card):
            card.enlarge.toggle()

    def animate(self):
        if card := self.any_of(Card):
            for action in [action for action in card.menu.actions() if "GIF" in action.text()]:
                action.trigger()
            pause(self.random.choice([0, 100]))

    def teach(self):
        window = self.lab.window
        if self.random.random() < 0.3:
            window.commands.edit_guide.trigger()
        if field := self.any_of(self.random.choice([QPlainTextEdit, TextBox])):
            field.insertPlainText(self.random.choice(["$x^", "2$ ", "<details>", "</details>", "\n\n# a\n", "<!--"]))
        if card := self.any_of(Card):
            next(action for action in card.menu.actions() if action.text() == "Add to report").trigger()
        self.random.choice([window.commands.handout.trigger, lambda: window.help_panel.open_tab("Report")])()
