import numpy as np

import descentlab as dl
from descentlab.model.predictions import predict_table
from descentlab.reading.table import Column, Table


def test_a_table_of_predictions_states_a_threshold_that_is_not_the_usual_one():
    x = np.linspace(0, 1, 40)
    model = dl.train(x, np.where(x > 0.6, "yes", "no"), max_epochs=5).model
    rows = Table((Column(model.inputs[0].name, "number", x),))

    def headings(model):
        return [column.name for column in predict_table(model, rows).table.columns[2:4]]

    assert headings(model) == ["Probability of no", "Probability of yes"]
    assert headings(model.with_threshold(0.3, of="yes")) == ["Probability of no", "Probability of yes (threshold 0.3)"]
    assert headings(model.with_threshold(0.8, of="no")) == ["Probability of no (threshold 0.8)", "Probability of yes"]
