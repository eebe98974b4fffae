"""Several models fit in one program, and a file's name either works or is refused."""

import re

import numpy as np
import pytest
from consumers import OCTAVE, STRICT_C, STRICT_FORTRAN, run
from made_models import made_classifier, made_model

import descentlab as dl
from descentlab.data.variables import Variable
from descentlab.export import export

PUMP = made_model(Variable("Speed", 0.0, 10.0, fill=3.0, knee=1.0))
FAN = made_model(Variable("Speed", 0.0, 1.0), hidden=(2, 2))
USE_BOTH_IN_C = """
    #include <stdio.h>
    int main(void) {{
        double x = 5, pump_y, fan_y;
        {0}(&x, &pump_y);
        {1}(&x, &fan_y);
        printf("%.17g %.17g %d %d", pump_y, fan_y, {0}_flags(&x), {1}_flags(&x));
    }}"""


def assert_both_answered(printed):
    wanted = [PUMP.predict([5.0])[0], FAN.predict([5.0])[0], 0, 1]
    np.testing.assert_allclose(np.array(printed.split(), dtype=float), wanted, rtol=1e-12)


def test_named_c_files_share_no_symbol_and_no_macro(tmp_path):
    export(PUMP, tmp_path / "pump.c")
    export(FAN, tmp_path / "fan.c", name="fan")
    source = '#include "pump.c"\n#include "fan.c"\n' + USE_BOTH_IN_C.format("predict", "fan_predict")
    (tmp_path / "use.c").write_text(source)
    run(tmp_path, *STRICT_C, "use.c", "-lm", "-o", "use")
    assert_both_answered(run(tmp_path, tmp_path / "use"))
    assert "MODEL_" not in (tmp_path / "fan.c").read_text(encoding="utf-8")
    run(tmp_path, *STRICT_C, "-DFAN_SELF_CHECK", "fan.c", "pump.c", "-lm", "-o", "check")
    assert run(tmp_path, tmp_path / "check") == "checks passed\n"


def test_c_files_are_renamed_by_one_macro_when_they_are_compiled(tmp_path):
    source = ""
    for name, model in (("pump", PUMP), ("fan", FAN)):
        export(model, tmp_path / f"{name}.c")
        run(tmp_path, *STRICT_C, f"-Dpredict={name}", "-c", f"{name}.c")
        source += f"void {name}(const double *x, double *y); int {name}_flags(const double *x);\n"
    (tmp_path / "use.c").write_text(source + USE_BOTH_IN_C.format("pump", "fan"))
    run(tmp_path, *STRICT_C, "use.c", "pump.o", "fan.o", "-lm", "-o", "use")
    assert_both_answered(run(tmp_path, tmp_path / "use"))


def test_c_files_of_classes_are_kept_apart_by_a_name_or_by_the_macro(tmp_path):
    source = "#include <stdio.h>\n"
    for name, function in (("ward", "ward_predict"), (None, "clinic"), (None, "surgery")):
        export(made_classifier((f"{function} 0", f"{function} 1")), tmp_path / "net.c", name=name)
        run(tmp_path, *STRICT_C, f"-Dpredict={function}", "-c", "net.c", "-o", f"{function}.o")
        source += f"const char *{function}_label(const double *x);\n"
    source += """int main(void) {
        double x[] = {1, 2, 0};
        printf("%s, %s, %s", ward_predict_label(x), clinic_label(x), surgery_label(x));
    }"""
    (tmp_path / "use.c").write_text(source)
    run(tmp_path, *STRICT_C, "use.c", *tmp_path.glob("*.o"), "-lm", "-o", "use")
    (label,) = made_classifier(("0", "1")).predict([[1, 2, "p"]])
    assert run(tmp_path, tmp_path / "use") == f"ward_predict {label}, clinic {label}, surgery {label}"


def test_named_fortran_modules_are_used_together(tmp_path):
    longest = "f" * 49
    export(PUMP, tmp_path / "pump.f90")
    export(FAN, tmp_path / "fan.f90", name=longest)
    (tmp_path / "use.f90").write_text(f"""program user
        use descentlab_model
        use {longest}_model
        double precision :: x(1) = 5, pump_y(1), fan_y(1)
        if (.not. (self_check() .and. {longest}_self_check())) error stop
        call predict(x, pump_y)
        call {longest}_predict(x, fan_y)
        print *, pump_y, fan_y, predict_flags(x), {longest}_predict_flags(x)
        end program""")
    run(tmp_path, *STRICT_FORTRAN, "pump.f90", "fan.f90", "use.f90", "-o", "use")
    assert_both_answered(run(tmp_path, tmp_path / "use"))


@pytest.mark.parametrize("name", ["", "2nd", "_a", "my pump", "a;exit(1)", "é", "a\n", "f" * 50])
def test_a_name_that_is_no_identifier_is_refused_with_one_that_is(name, tmp_path):
    with pytest.raises(dl.OptionError) as refusal:
        export(PUMP, tmp_path / "net.c", name=name)
    assert not list(tmp_path.iterdir())
    export(PUMP, tmp_path / "net.c", name=re.search(r"Try (\w+)\.$", str(refusal.value))[1])


def test_a_matlab_file_runs_under_its_name_or_is_refused_with_one_that_runs(tmp_path):
    PUMP.export(tmp_path / "net.m")
    words = set(re.findall(r"[A-Za-z]\w*", (tmp_path / "net.m").read_text(encoding="utf-8").lower()))
    keywords = run(tmp_path, *OCTAVE, "disp(strjoin(iskeyword()', ' '))").split()
    calls = []
    for number, name in enumerate(sorted({*words, *keywords, "ans", "varargin", "assert", "plus", "my net", "2nd"})):
        (folder := tmp_path / str(number)).mkdir()
        try:
            PUMP.export(folder / f"{name}.m")
        except dl.OptionError as refusal:
            name = re.search(r"Try (\w+)\.m\.$", str(refusal))[1]
            PUMP.export(folder / f"{name}.m")
        calls.append(f"cd {number}; {name}(); fprintf('%.17g\\n', {name}(5)); cd ..;")
    (tmp_path / "use_all.m").write_text("\n".join(calls))
    lines = run(tmp_path, *OCTAVE, "use_all").splitlines()
    assert lines[::2] == ["checks passed"] * len(calls)
    np.testing.assert_allclose(np.array(lines[1::2], dtype=float), PUMP.predict([5.0])[0], rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("net.docx", "must end in"),
        ("my net.m", "Try my_net.m"),
        ("x.m", "Try x_model.m"),
        ("end.m", "Try end_model.m"),
        ("tanh.m", "Try tanh_model.m"),
        ("math.py", "Try math_model.py"),
    ],
)
def test_file_names_that_cannot_work_are_refused(name, words, tmp_path):
    with pytest.raises(dl.OptionError, match=words):
        PUMP.export(tmp_path / name)
    assert not list(tmp_path.iterdir())
