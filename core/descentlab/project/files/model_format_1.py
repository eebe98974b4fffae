"""The migration of a model from format 1, which had only the ranges of its inputs, and no notes."""

from descentlab.project.files.documents import Document


def model_1_to_2(document: Document) -> None:
    centres = iter(document["input_scaling"]["centre"])
    for variable in document["inputs"]:
        own = [next(centres, 0) for _ in variable["categories"] or [None]]
        count = len(variable["categories"])
        # Scaling centred each indicator on its share. A model without scaling did not keep them.
        variable["shares"] = own[:count] if any(own) else [1 / count for _ in range(count)]
    for variable in document["targets"]:
        variable["shares"] = []
    for variable in (*document["inputs"], *document["targets"]):
        variable |= {"codes": [], "formula": "", "margin_below": 0, "margin_above": 0, "floor": None, "ceiling": None}
        variable["gives_season"] = False
    for spread in document["intervals"]:
        spread["deviation"] = 0
    document["familiar"] = None
    document["notes"] = []
    document["outlook"] = None
    if document["series"]:
        document["series"] |= {"habits": {}, "closed": [False]}
    document["target_scaling"]["kind"] = "standardised"
    names = [variable["column"] for variable in document["inputs"]]
    document["named"] = not all(name in ("x", f"x{i}") for i, name in enumerate(names, start=1))
