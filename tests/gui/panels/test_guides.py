"""A teacher writes a guide and hands it out, and a student answers it and makes a report."""

import re
from base64 import b64encode

import pytest
from cut_text import cut_texts
from driving import coloured
from PySide6.QtTest import QTest

from descentlab.common.cancelling import never_cancel
from descentlab.project.examples import example
from descentlab_gui.files import page_breaks, report_page, report_pdf
from descentlab_gui.widgets import mathematics, prose, theme
from descentlab_gui.widgets.growing_text import Passage


def guide_text(lab):
    return " ".join(each.toPlainText() for each in lab.window.findChildren(Passage) if each.isVisible())


def write(lab, markdown):
    lab.press("Ctrl+G")
    lab.window.guide_editor.text.setPlainText(markdown)
    lab.settle()


def html_of(markdown):
    mathematics.work_out(prose.formulas_in(markdown), never_cancel)
    return prose.as_html(markdown, prose.Look(theme.LIGHT, 13, 300, 1))


def test_from_a_teachers_guide_to_a_students_report(lab, tmp_path):
    lab.window.commands.examples["scaling"].trigger()
    lab.press("Ctrl+G")
    editor = lab.window.guide_editor.text
    lab.click("Add a question")
    QTest.keyClicks(editor, "Is $x^2$ <b>convex")
    editor.setPlainText(editor.toPlainText().replace("Its answer.", "SECRET") + "<!-- SECRET -->")
    lab.settle()
    assert ("Is \u2060\ufffc\u2060 <b>convex?" in guide_text(lab), "round bowl" in guide_text(lab)) == (True, False)
    lab.click("Show the answer")
    assert ("round bowl" in guide_text(lab), "SECRET" in guide_text(lab)) == (True, False)
    QTest.keyClicks(lab.find("Your answer 1"), "SECRET")
    own = lab.will_choose(tmp_path / "teacher.dlproject")
    lab.press("Ctrl+S")
    lab.click("Save hand-out…")
    assert ("was not saved" in lab.window.alert.message.text(), b"SECRET" in own.read_bytes()) == (True, True)
    for name in ("page.html", "page.pdf", "students.dlproject"):
        path = lab.will_choose(tmp_path / name)
        lab.click("Save hand-out…")
        assert not re.search(b"SECRET|round bowl", path.read_bytes())
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count('class="box"') == 4

    lab.open_file(path)
    assert not any(section.toggle.isVisible() for section in lab.window.help_panel.guide.sections)
    QTest.keyClicks(lab.find("Your answer 4"), "Yes: <i>always")
    lab.click("Your name and figures…")
    lab.type("Your name", "A & B")
    for card in (lab.window.training.fit, lab.window.training.error):
        next(action for action in card.menu.actions() if action.text() == "Add to report").trigger()
    lab.settle()
    QTest.keyClicks(lab.find("Caption 2"), "It stalls")
    lab.click("Move figure 2 up")
    error, fit = lab.workspace.project.worksheet.figures
    lab.click("Remove figure 1")
    lab.press("Ctrl+Z")
    assert cut_texts(lab.window) == []
    lab.click("Describe the results too")
    lab.pick("Data", "Yearly sunspots")
    report = lab.will_choose(tmp_path / "report.html")
    lab.press("Ctrl+P")
    parts = ["A &amp; B", "Not answered", "Yes: &lt;i&gt;always", b64encode(error.png).decode(), "It stalls"]
    places = [report.read_text(encoding="utf-8").index(part) for part in [*parts, b64encode(fit.png).decode()]]
    assert places == sorted(places)


def test_slips_are_shown_in_place_and_an_open_answer_is_never_handed_out(lab, tmp_path):
    write(lab, r"Before $\fraq{1}{2}$ after. <details>SECRET")
    assert r"\fraq{1}{2} (\fraq is not known)" in guide_text(lab)
    assert coloured(lab.window.help_panel.guide, "alarm") > 20
    assert "no </details>" in lab.window.guide_editor.problem.message.text()
    path = lab.will_choose(tmp_path / "students.dlproject")
    lab.click("Save hand-out…")
    assert ("No hand-out was saved" in lab.window.alert.message.text(), path.exists()) == (True, False)
    write(lab, "x" * 40_000)
    assert "30,000 characters" in lab.window.guide_editor.problem.message.text()
    lab.click("Done")
    lab.press("Ctrl+Z")
    assert lab.workspace.project.worksheet.guide is None


def test_a_guide_names_no_file_or_address_and_prices_are_no_formulas(qapp):
    html = html_of('![a](a.png) <img src="a.png"> [b](b.html) <script>c</script>\n\n[d]: d.html\n\n$5 or $6 $"$')
    assert set(re.findall(r"<(\w+)", html)) == {"p", "img"}
    assert re.findall(r'<img alt="(.*?)".* src="(.{10})', html) == [("&quot;", "data:image")]
    assert "$5 or $6" in html


@pytest.mark.parametrize(
    ("latex", "slip"),
    [
        (r"\frac{1}{2", "a } is missing"),
        ("x^", "a part is missing"),
        (r"\def\a{\a\a}\a", r"\def is not known"),
        (r"\input{a.tex}", r"\input is not known"),
        (r"\left(\rule{1em}{1e9em}\right)", r"\rule is not known"),
        ("x^{" * 40 + "x" + "}" * 40, "nested too deeply"),
        ("x+" * 300, "500 characters"),
    ],
)
def test_no_formula_holds_the_typesetter_up(qapp, latex, slip):
    assert slip in html_of(f"$${latex}$$")


def test_usual_mathematics_is_drawn(qapp):
    formulas = [
        r"H = \begin{pmatrix} a & b \\ c & d \end{pmatrix} \succ 0",
        r"\sum_{i=1}^n \left( y_i - \frac{1}{1 + e^{-\mathbf{w}^\top x_i}} \right)^2 \le \lVert g \rVert \cdots",
        r"\frac{\partial E}{\partial w_{ij}} \approx \tanh(\hat y) \to \infty, \quad \min_x \nabla^2 f \neq \ldots",
        r"\begin{aligned} a &= b \\ c &< d \end{aligned}",
        "x+" * 249 + "x",
    ]
    assert [html_of(f"$${latex}$$").count("<img") for latex in formulas] == [1] * 5


def test_pages_are_full_and_no_heading_or_short_table_is_parted(lab):
    lab.press("F5")
    picture = report_page.image(lab.window.training.error.figure)

    def table(rows):
        return report_page.table(["Heading"], [[f"row {i}"] for i in range(rows)])

    room = 991
    for rows in range(4, 60, 5):
        title = report_page.heading("Title")
        pieces = [
            table(rows),
            title,
            picture,
            title + table(6),
            picture,
            title + table(70),
            picture,
            picture,
            title + picture,
        ]
        documents = [report_pdf._laid_out(piece, report_page._STYLE) for piece in pieces]
        pages = page_breaks.pages_of(documents, room)
        heights = [sum(strip.height for strip in page) for page in pages]
        assert 0.72 * room < min(heights[:-1]) <= max(heights) <= room + 1e-6
        places = [[n for n, page in enumerate(pages) for strip in page if strip.document is each] for each in documents]
        assert (places[1], len(set(places[3])), len(set(places[8]))) == (places[2], 1, 1)
        assert len(set(places[5][:4])) == 1
        continued = pages[places[5][-1]]
        assert continued[0] == continued[1].headings


@pytest.mark.parametrize("name", ["momentum-valley", "scaling", "two-spirals"])
def test_an_example_is_offered_only_for_its_own_problem(lab, tmp_path, name):
    lab.window.commands.examples[name].trigger()
    path = lab.will_choose(tmp_path / "own.dlproject")
    lab.press("Ctrl+S")
    lab.open_file(path)
    run = lab.window.help_panel.guide.run
    assert not run.isHidden()
    lab.workspace.edit(setup=example("newton-saddle").setup)
    lab.settle()
    assert run.isHidden()


def test_answers_follow_their_questions_and_none_is_lost(lab):
    def ask(*questions):
        write(lab, "# Lab\n\n" + "".join(f"**{n}.** {q}\n<details></details>\n" for n, q in enumerate(questions, 1)))
        return [view.box.toPlainText() for view in page.sections[: len(questions)]]

    page = lab.window.help_panel.guide
    bfgs, newton, rate = "Why does BFGS stop?", "Why does Newton stop?", "Which rate is best?"
    ask(bfgs, newton, rate)
    QTest.keyClicks(lab.find("Your answer 1"), "b")
    QTest.keyClicks(lab.find("Your answer 3"), "r")
    assert ask("Where is it?", bfgs, newton, rate) == ["", "b", "", "r"]
    assert ask("Which rate is the fastest?", newton) == ["r", ""]
    QTest.keyClicks(lab.find("Your answer 2"), "n")
    assert page.strays.text().endswith(f"{bfgs}\nb")
    assert (ask(newton, rate, bfgs), page.strays.isHidden()) == (["n", "r", "b"], True)


def test_latexs_own_brackets_and_starred_operators(qapp):
    assert prose.formulas_in(r"Why \(g=0\)? \[a_1 * b_1\] `\(code\)`") == ["g=0", "a_1 * b_1"]
    formulas = [r"\operatorname*{arg\,min}_x f", r"\mathrm{arg\,min}_x f"]
    mathematics.work_out(formulas, never_cancel)
    starred, plain = map(mathematics.known, formulas)
    assert starred.width == plain.width
