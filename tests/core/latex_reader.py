"""Works out an exported LaTeX document, as a reader would."""

import math
import re

import numpy as np

from descentlab.model.flags import Flag


class Document:
    def __init__(self, source):
        self._source = source
        unusual, rest = source.split(r"\section*{Unusual inputs}")[1].split(r"\end{description}")
        self._rules = re.findall(r"^\\item\[.*?\] (.*)", unusual, re.MULTILINE)
        self._needs_an_input = "If every input is missing, there is no prediction." in rest
        statements = []
        for function, block in re.findall(r"With \$f\(z\) = (.*?)\$|\\begin{align\*}(.*?)\\end{align\*}", rest, re.S):
            equations = re.sub(r"\\\\\s*&\\qquad", "", block).split("\\\\") if block else []
            statements += [f"f = lambda z: {_as_python(function)}"] if function else map(_as_python, equations)
        self._code = compile("\n".join(statements), "the equations", "exec")

    def choose(self, probabilities):
        """The position of the class that the section Class says to predict."""
        if np.isnan(probabilities).any():
            return -1
        rule = self._source.split(r"\section*{Class}")[1]
        if "is the likeliest one, or the first" in rule:
            return np.argmax(probabilities)
        named, least = re.search(r"class is (.*) if its probability is at least (.*?), and", rule, re.S).groups()
        (position,) = [i for i in (0, 1) if re.search(rf"y_.{i + 1}.* is {re.escape(named)}\n", self._source)]
        return position if probabilities[position] >= float(least) else 1 - position

    def predict(self, row):
        names = {"tanh": np.tanh, "asinh": np.arcsinh, "exp": np.exp, "ln": np.log, "np": np}
        names |= {"max": np.maximum, "min": np.minimum, "floor": np.floor, "sin": np.sin, "cos": np.cos, "pi": np.pi}
        flags = []
        shares = {}
        for i, (value, rule) in enumerate(zip(row, self._rules, strict=True), start=1):
            if math.isnan(value) or value in _numbers_after("counts as missing if it is", rule):
                flags.append(Flag.MISSING)
                (value,) = _numbers_after("it is taken as", rule) or [math.nan]
            elif rule.startswith("Any time may be given."):
                flags.append(0)
            elif bounds := _numbers_after("within it from", rule) or _numbers_after("The training range is", rule):
                flags.append(0 if bounds[0] <= value <= bounds[1] else Flag.OUTSIDE)
            elif value not in range(int(re.search(r"from \$0\$ to \$(\d+)\$", rule)[1]) + 1):
                flags.append(Flag.UNKNOWN)
                shares[i] = _numbers_after("in turn,", rule)
            else:
                flags.append(0)
            names[f"x_{i}"] = value

        def bracket(i, position):
            value = names[f"x_{i}"]
            return shares[i][position] if i in shares else value if math.isnan(value) else float(value == position)

        names["bracket"] = bracket
        exec(self._code, names)
        outputs = [value for name, value in names.items() if name.startswith("y_")]
        if self._needs_an_input and set(flags) == {Flag.MISSING}:
            outputs = [math.nan] * len(outputs)
        return outputs, int(sum(set(flags)))


def _numbers_after(words, text):
    found = re.search(rf"{words} (.*?\$)\.", text)
    return [float(_as_python(number)) for number in re.findall(r"\$(.*?)\$", found[1])] if found else []


def _as_python(latex):
    def written_out(found):
        return "(" + " + ".join(found[2].replace("(n)", f"({n + 1})") for n in range(int(found[1]))) + ")"

    def over_classes(found):
        terms = [found[3].replace("{j}", f"{{{j + 1}}}") for j in range(int(found[2]))]
        return f"np.{found[1]}([{', '.join(terms)}])"

    text = re.sub(r" \\cdot 10\^{(-?\d+)}", r"e\1", " ".join(latex.split()))
    text = re.sub(r" \\sum_{n=1}\^{(\d+)} (\S+)", lambda found: " * " + written_out(found), text)
    text = re.sub(r"\\(sum|max)_{j=1}\^{(\d+)} (.*)", over_classes, text)
    text = re.sub(r"\[x_{(\d+)} = (\d+)\]", r"bracket(\1, \2)", text)
    text = re.sub(r"\^{\((\d+)\)}", r"\1", text)
    text = re.sub(r"_{(\d+)}", r"_\1", text)
    text = re.sub(r"\\operatorname{(\w+)}", r"\1", text)
    text = re.sub(r"\\(left|right|bigl|bigr)", "", text)
    text = re.sub(r"^(\w)\(t\) &=", r"\1 = lambda t:", text)
    text = re.sub(r"\\sqrt\[4\]{([^{}]*)}", r"(\1) ** 0.25", text).replace("^{4}", " ** 4")
    text = text.replace(r"\lfloor", "floor(").replace(r"\rfloor", ")").replace(r" \pi t", " * pi * t")
    while r"\frac" in text:
        text, count = re.subn(r"\\frac{([^{}]*)}{([^{}]*)}", r"((\1) / (\2))", text)
        assert count, latex
    return text.replace(r"\cdot", "*").replace(r"\,", " *").replace("&=", "=").replace("\\", "")
