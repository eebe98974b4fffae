"""What the window says when no network is needed."""

import numpy as np
import pytest


@pytest.mark.parametrize(("of_classes", "kind"), [(True, "plain logistic regression"), (False, "a linear model")])
def test_the_choice_is_said_and_the_model_is_not_held_against_itself(lab, tmp_path, of_classes, kind):
    random = np.random.default_rng(1)
    x = random.normal(size=(2, 120))
    y = 2 * x[0] - x[1] + random.logistic(size=120)
    target = np.where(y > 0, "yes", "no") if of_classes else y.round(3)
    lines = [f"{a:.3f},{b:.3f},{c}" for a, b, c in zip(*x, target, strict=True)]
    (tmp_path / "loans.csv").write_text("\n".join(["Debt,Income,Outcome", *lines]))
    lab.open_file(tmp_path / "loans.csv")
    lab.press("F9")
    page = lab.show("Model").page("Accuracy")
    assert page.verdict.message.text().startswith(f"Auto-fit chose {kind}, since no network did clearly better.")
    predictors = {row.text(0 if of_classes else 1) for row in page.scores.rows}
    assert predictors == ({"This model", "Commonest class"} if of_classes else {"This linear model"})
    if of_classes:
        assert page.each_class.headerItem().text(2) == "Precision"
        assert "logistic" not in page.areas["ROC curve"].text()
