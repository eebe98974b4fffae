"""The Model view, in which a model is judged, used and exported.

`choice` lists the models on offer (`offered`), which are runs, results of Auto-fit and model files, and decides which
is current. `view` has a job assess that one, and hands the resulting `ShownModel` to the page that is in sight. `page`
has that type, and the base class of the pages.

The pages `accuracy`, `inputs`, `predict` and `forecasting` draw the `ShownModel`, wherever it came from. Their
pictures, in `error_pictures`, `effect_pictures` and `forecast_pictures`, serve the report too. A forecast's other
inputs are typed into `future_grid`. Two pages are different: `side_by_side` scores all the models, and `searching`
shows Auto-fit's trials.
"""
