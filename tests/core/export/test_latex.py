"""The document compiles, and loses no character of a name."""

from dataclasses import replace

import numpy as np
import pytest
from consumers import run
from made_models import AWKWARD_LABELS, linked_case, made_category, made_classifier, made_model
from samples import AWKWARD_NAMES

from descentlab.data.variables import Variable
from descentlab.export.latex_text import escaped
from descentlab.model.model import Member
from descentlab.network.layout import Network

SIGNS = "μ µ ≥ ≤ ° ² ₂ Δ Ω ± × − € ‰ ½ é ß Å ł ð Ж 温 🙂"


@pytest.mark.parametrize("engine", ["lualatex", "pdflatex"])
def test_the_document_compiles_with_no_character_lost(engine, tmp_path):
    numbers = [Variable(name, 0.0, 1.0, fill=0.5, knee=1.0, codes=(-999.0,)) for name in (SIGNS, *AWKWARD_NAMES)]
    model = made_model(*numbers, made_category("Size", "≥5", r"\input{x}", 'a--"b"'), activation="logistic")
    model = replace(model, notes=(r"“50%_a” and \input{x} were set aside.",))
    # One engine gets the threshold's sentence, and the other the softmax.
    classifier = made_classifier(AWKWARD_LABELS[-2:] if engine == "lualatex" else AWKWARD_LABELS)
    network = Network((*model.members[0].network.sizes[:-1], classifier.coding.width), "logistic")
    member = Member(network, np.random.default_rng(0).normal(size=network.n_weights))
    model = replace(model, targets=classifier.targets, coding=classifier.coding, members=(member,))
    model.export(tmp_path / "net.tex")
    run(tmp_path, engine, "-halt-on-error", "-no-shell-escape", "net.tex")
    log = (tmp_path / "net.log").read_text(encoding="utf-8", errors="replace")
    assert "Missing character" not in log
    assert "Overfull" not in log
    assert "the font has no character U+6E29" in log
    assert "U+03BC" not in log


def test_links_and_bounds_fit_the_page_and_the_words_say_what_the_equations_cannot_tell(tmp_path):
    model, _ = linked_case()
    model.export(tmp_path / "net.tex")
    run(tmp_path, "pdflatex", "-halt-on-error", "-no-shell-escape", "net.tex")
    assert "Overfull" not in (tmp_path / "net.log").read_text(encoding="utf-8", errors="replace")
    assert "unfamiliar combination of inputs, which these equations do not tell" in (tmp_path / "net.tex").read_text(
        "utf-8"
    )


def test_a_large_model_is_written_with_matrices_that_the_other_exports_hold(tmp_path):
    model = made_model(Variable("Load", 0.0, 10.0), Variable("Speed", -1.0, 1.0), hidden=(200, 48))
    for suffix in (".tex", ".py", ".c", ".f90"):
        model.export(tmp_path / f"net{suffix}")
        assert "w1_2" in (tmp_path / f"net{suffix}").read_text("utf-8").lower().replace("\\_", "_")
    text = (tmp_path / "net.tex").read_text("utf-8")
    assert len(text) < 5000
    assert "10,297 weights" in text
    assert r"48 \times 200" in text
    run(tmp_path, "pdflatex", "-halt-on-error", "-no-shell-escape", "net.tex")
    assert "Overfull" not in (tmp_path / "net.log").read_text(encoding="utf-8", errors="replace")


def test_signs_become_commands():
    assert escaped("≥5 μm² at 3°") == r"\ensuremath{\geq}5 \ensuremath{\mu}m\textsuperscript{2} at 3\ensuremath{^\circ}"
    assert escaped("a--b") == "a-{}-b"
