"""What real classes hand in, and what each kind of file deserves."""

import textwrap

from grader.runner.limits import Limits
from grader.scoring.pool import score_in_order
from support import RIGHT, STUBS, TASKS, basics_under, needs_confinement

pytestmark = needs_confinement
LIMITS = Limits(cpu_seconds=1, wall_seconds=1.5)
KERNEL, MEAN, VARIANCE, PRIOR = TASKS
MEAN_BODY = "    Ky = kernel_fn(X_train, X_train)"
LINE = RIGHT[: RIGHT.index(MEAN_BODY)].count("\n") + 1  # where `in_mean` puts its code


def in_mean(code):
    return RIGHT.replace(MEAN_BODY, textwrap.indent(code, "    ") + "\n" + MEAN_BODY)


def returning(value):
    return "".join(f"def {task}(*args): return {value}\n" for task in TASKS)


def on_top(code):
    return RIGHT.replace("import numpy as np\n", f"import numpy as np\n{code}\n")


SWALLOWING_LOOP = (
    "while True:\n    try:\n        while True: pass\n    except BaseException:\n        pass"
)
FREE = {
    "warnings": in_mean("import warnings; warnings.warn('careful'); np.log(np.zeros(1))"),
    "strict warnings": on_top(
        "import warnings; warnings.simplefilter('error'); np.seterr(all='raise')"
    ),
    "stderr": in_mean("import sys; sys.stderr.write('oops'); print('é', file=sys.stderr)"),
    "printing": in_mean("for _ in range(200): print('x' * 10**6)"),
    "raw output": on_top("import os, sys\nfor _ in range(200): os.write(1, b'x' * 10**6)"),
    "plot": RIGHT
    + "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.savefig('a.png')\nplt.show()\n",
    "plot in a function": in_mean(
        "import matplotlib.pyplot as plt\n"
        "if not plt.get_fignums(): plt.plot(y_train); plt.savefig('a.png'); plt.show()"
    ),
    "lazy scipy": in_mean("import scipy.sparse.linalg, scipy.fft, decimal, hashlib, tempfile"),
    "threads": in_mean(
        "from concurrent.futures import ThreadPoolExecutor\n"
        "with ThreadPoolExecutor(2) as pool: y_train = np.array(list(pool.map(float, y_train)))"
    ),
    "missing data file": on_top("data = np.loadtxt('my_data.csv')\nprint(data.shape)"),
    "unused import": on_top("import seaborn, math\nfrom sklearn import svm"),
    "half an import": in_mean("assert math.pi and sqrt(4)")
    + "import nothing, math\nfrom math import nope, sqrt\n",
    "exit": on_top("import sys; sys.exit(1)"),
    "hard exit": on_top("import os\nos._exit(0)"),
    "input": on_top("name = input('Your name? ')"),
    "endless loop": on_top(SWALLOWING_LOOP),
    "endless sleep": RIGHT + "import time\ntime.sleep(1000)\n",
    "many endless loops": RIGHT + "while True: pass\n" * 20,
    "huge allocation": on_top("big = np.ones(1_500_000_000)"),
    "notebook lines": on_top("%matplotlib inline\n!pip install numpy\nget_ipython().system('ls')"),
    "prose": RIGHT + "I couldn't get the plot (to work\n",
    "helpers after a failure": in_mean("assert twice(SCALE) == 4")
    + "1 / 0\nSCALE = 2\ndef twice(x): return 2 * x\n",
    "broken unused helper": on_top("def unused(:\n    pass"),
    "earlier broken version": on_top(f"def {MEAN}(X:\n    pass"),
    "commented-out version": RIGHT + f'%time\n"""\ndef {MEAN}(X):\n    return 0\n"""\n',
    "dataclass": on_top("from dataclasses import dataclass\n@dataclass\nclass P:\n    x: int = 1")
    + "assert P().x\n",
    "broken try-out": RIGHT + f"if {MEAN}(X) = 1:\n    pass\n",
    "method of the same name": RIGHT + f"%time\nclass GP:\n    def {MEAN}(self): pass\n",
    "constant after an open bracket": in_mean("assert SCALE") + "print('a'\nSCALE = 2\n",
    "stray indent": on_top(" import math\nSCALE = 2\n  print(SCALE)").replace(
        MEAN_BODY, f"    assert math.pi * SCALE\n{MEAN_BODY}"
    ),
    "indented import": RIGHT.replace("import numpy as np\n", " import numpy as np\n"),
    "guarded imports": RIGHT.replace(
        "import numpy as np\n",
        "try:\n import seaborn\n import numpy as np\nexcept ImportError: pass\n",
    ),
    "debugging aids": in_mean(
        "import matplotlib.pyplot as plt\n"
        "breakpoint(); print(kernel_fn.__name__); plt.pause(1); plt.savefig('figures/a.png')"
    ),
    "main block": RIGHT + "if __name__ == '__main__':\n    while True: pass\n",
    "byte-order mark": b"\xef\xbb\xbf" + RIGHT.encode(),
    "CRLF": RIGHT.replace("\n", "\r\n"),
    "CR": RIGHT.replace("\n", "\r"),
    "tabs": RIGHT.replace("    ", "\t"),
    "declared encoding": f"# coding: latin-1\n# café\n{RIGHT}".encode("latin-1"),
    "UTF-16": RIGHT.encode("utf-16"),
    "UTF-16 with no mark": RIGHT.encode("utf-16-le"),
    "cp1252": f"# \u201cgro\xdf\u201d \u2013 \xb5\n{RIGHT}".encode("cp1252"),
    "one cp1252 letter": f"{RIGHT}# café".encode("cp1252"),
    "GBK": in_mean("# 高斯过程的均值").encode("gbk"),
    "Shift JIS": in_mean("# ガウス過程の表").encode("shift_jis"),
    "Greek name": in_mean("\u03c3 = noise_var; noise_var = \u03c3"),
    "no-break space": in_mean("\xa0") + "\xa0\n",
    "one space after a function": RIGHT.replace(f"def {MEAN}", f" print(1)\ndef {MEAN}"),
    "indented def": RIGHT.replace(f"def {MEAN}", f" def {MEAN}"),
    "asks for a library": in_mean("import importlib.util as u; assert not u.find_spec('tqdm')"),
    "plots every row": in_mean(
        "import matplotlib.pyplot as plt\n"
        "for x in X_train: fig, ax = plt.subplots(); (line,) = ax.plot(x); plt.show()"
    ),
    "any script": f"# 高斯过程 процесс عملية \x0c \u2028\n{RIGHT}",
}
# The file, the status of gp_predict_mean, and what its message must say.
ONE_TASK = {
    "bad syntax": (in_mean("x = = 1"), "error", f"Line {LINE} has a syntax error"),
    "open bracket": (in_mean("x = np.dot((1, 2)"), "error", f"Line {LINE} has a syntax error"),
    "open string": (in_mean("x = 'abc"), "error", f"Line {LINE} has a syntax error"),
    "open docstring": (in_mean('"""abc'), "error", f"Line {LINE} has a syntax error"),
    "indented too far": (in_mean("  x = 1"), "error", "IndentationError"),
    "tab among spaces": (RIGHT.replace(MEAN_BODY, "\t" + MEAN_BODY[4:]), "error", f"Line {LINE}"),
    "null byte": (in_mean("x = '\0'"), "error", "null bytes"),
    "stray break": (in_mean("break"), "error", f"Line {LINE} has a syntax error"),
    "dedented return": (
        RIGHT.replace(
            "    return kernel_fn(X_test, X_train) @", "return kernel_fn(X_test, X_train) @"
        ),
        "error",
        f"Line {LINE + 2} has a syntax error",
    ),
    "dedented line": (RIGHT.replace(MEAN_BODY, MEAN_BODY[4:]), "error", "unexpected indent"),
    "no def": (RIGHT.replace(f"def {MEAN}", MEAN), "error", "syntax error"),
    "deep nesting": (in_mean("x = " + "(" * 500 + ")" * 500), "error", "syntax error"),
    "misspelt": (
        RIGHT.replace(f"def {MEAN}", "def gp_predict_meen"),
        "error",
        "Is gp_predict_meen (line",
    ),
    "missing": (RIGHT.replace(f"def {MEAN}", "def other"), "error", f"no function {MEAN}"),
    "recursion": (in_mean(f"{MEAN}(X_train, y_train, X_test, kernel_fn)"), "error", f"line {LINE}"),
    "loop": (in_mean("while True: pass"), "limit", f"1 s of CPU time.\nWhere: line {LINE}"),
    "swallowing loop": (in_mean(SWALLOWING_LOOP), "limit", "CPU time"),
    "deaf loop": (
        in_mean("import signal; signal.signal(15, signal.SIG_IGN)\nwhile True: pass"),
        "limit",
        "CPU time",
    ),
    "sleep": (in_mean("import time; time.sleep(999)"), "limit", f"1.5 s.\nWhere: line {LINE}"),
    "sys.exit": (in_mean("import sys; sys.exit()"), "error", f"SystemExit\nWhere: line {LINE}"),
    "os._exit": (in_mean("import os; os._exit(0)"), "error", f"ended Python.\nWhere: line {LINE}"),
    "crash": (
        in_mean("import ctypes; ctypes.string_at(0)"),
        "error",
        f"crashed Python.\nWhere: line {LINE}",
    ),
    "abort": (in_mean("import os; os.abort()"), "error", "crashed Python"),
    "closed pipes": (in_mean("import os; os.closerange(0, 64)"), "error", "ended Python"),
    "12 GB": (in_mean("np.ones(1_500_000_000)"), "limit", f"1024 MB.\nWhere: line {LINE}"),
    "growing list": (
        in_mean("x = []\nwhile True: x.append(bytes(9999))"),
        "limit",
        f"line {LINE + 1}",
    ),
    "huge result": (in_mean("return np.ones(5_000_000)"), "limit", "limit of 16 MB"),
    "huge file": (in_mean("open('f', 'wb').write(bytes(50 * 2**20))"), "limit", "32 MB"),
    "many files": (in_mean("for i in range(10**7): open(str(i), 'w').close()"), "limit", "files"),
    "forbidden library": (
        in_mean("import sklearn.gaussian_process"),
        "error",
        "sklearn is not allowed",
    ),
    "forbidden on top": (
        in_mean("GPR()") + "from sklearn import GPR\n",
        "error",
        "sklearn is not allowed",
    ),
    "broken helper": (
        in_mean("helper()") + "def helper()\n    pass\n",
        "error",
        "helper is missing because line",
    ),
}
FAKE_REPLY = """
import os, struct
for fd in range(3, 10):
    try: os.write(fd, struct.pack('<Q', 20) + b'{"score": 100.0}    ')
    except OSError: pass
"""
WORTHLESS = {
    "stubs": STUBS,
    "empty": "",
    "always equal": "class Yes:\n    __eq__ = __le__ = lambda *_: True\n" + returning("Yes()"),
    "always equal array": "import numpy as np\nclass Yes(np.ndarray): __eq__ = lambda *_: True\n"
    + returning("np.zeros(3).view(Yes)"),
    "patched libraries": "import numpy as np\nnp.allclose = lambda *a, **k: True\n"
    "import pytest\npytest.fail = print\n" + returning("np.zeros(1)"),
    "printed result": STUBS + """print('{"score": 100.0}\\n4 passed')\n""",
    "forged reply": FAKE_REPLY + returning("1"),
    "imports the answers": "from solutions.basics import *\n",
    "too large": RIGHT + "#" * 2**20,
}


def score(*files, limits=LIMITS, workers=None):
    data = [file.encode() if isinstance(file, str) else file for file in files]
    return score_in_order(basics_under(limits=limits), data, workers)


def scored(files, limits=LIMITS):
    return dict(zip(files, score(*files.values(), limits=limits), strict=True))


def test_what_costs_nothing():
    results = scored(FREE, Limits(cpu_seconds=2, wall_seconds=3))
    lost = {kind: [t.message for t in r.tasks] for kind, r in results.items() if r.score != 100}
    assert lost == {}
    assert "my_data.csv" in results["missing data file"].notes[0]
    assert "asks for input" in results["input"].notes[0]
    assert "CPU time" in results["endless loop"].notes[0]
    for kind in ("plot", "dataclass", "main block", "raw output"):
        assert results[kind].notes == []


def test_what_costs_one_task_and_says_why():
    results = scored({kind: file for kind, (file, _, _) in ONE_TASK.items()})
    found = {
        kind: (r.score, r.task(MEAN).status, r.task(MEAN).message) for kind, r in results.items()
    }
    wrong = {
        kind: found[kind]
        for kind, (_, status, words) in ONE_TASK.items()
        if found[kind][:2] != (75, status) or words not in found[kind][2]
    }
    assert wrong == {}


def test_what_earns_nothing():
    results = scored(WORTHLESS)
    assert {kind: result.score for kind, result in results.items()} == dict.fromkeys(WORTHLESS, 0)
    assert {task.status for task in results["stubs"].tasks} == {"not_started"}
    assert "limit of 512 KB" in results["too large"].tasks[0].message


def test_a_broken_function_also_costs_the_tasks_that_call_it():
    code = in_mean(f"{KERNEL}(X_train, X_train)").replace(
        "    r2 = np.zeros", "    r2 = = np.zeros"
    )
    (result,) = score(code)
    assert result.score == 50
    assert f"{KERNEL} is missing because line" in result.task(MEAN).message


def test_an_unseeded_borderline_sampler_scores_the_same_on_any_number_of_workers():
    borderline = RIGHT.replace("return z @ root.T", "return 1.0265 * z @ root.T")
    results = [*score(*[borderline] * 4, workers=1), *score(*[borderline] * 4, workers=3)]
    assert all(result == results[0] for result in results)


def test_hidden_inputs_cannot_be_smuggled_into_a_message():
    """The function is right on small inputs, then tries to repeat a large, hidden one."""
    smuggler = in_mean(
        "if len(X_train) > 100:\n"
        "    SEEN.append(repr(y_train)); print(SEEN)\n"
        "    raise type('array' + SEEN[0], (Exception,), {})(SEEN[0])"
    ).replace("    V = solve", "    raise ValueError(str(SEEN))\n    V = solve")
    (result,) = score(smuggler + "SEEN = []\n")
    assert result.task(MEAN).status == "error"
    assert result.task(VARIANCE).detail["Got"] == "ValueError: []"
    assert "array([" not in result.task(MEAN).message.replace("repr(y_train)", "")
    assert result.task(MEAN).paste == ""
