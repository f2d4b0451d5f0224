"""A real browser for tests, and a student whose every text is markup."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from support import RIGHT, answered, gradebook, hand_in

CHROMIUM = shutil.which("chromium")
needs_browser = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="needs chromium"
)


def planted(label):
    """Text that makes an element of class `planted` if any page takes it for HTML."""
    return f'{label}"><img class=planted src=x onerror=window.ran=1>'


PLANTED_ID = planted("id")
PLANTED_ANSWER = (
    f"</pre></div>{planted('answer')}\n\n<script>window.ran=1</script>\n\n"
    "**bold** [link](javascript:window.ran=1) ![picture](x) $x^2$ {{ 6 * 7 }}"
)
PLANTED_CODE = f"""{RIGHT}

def gp_predict_mean(X_train, y_train, X_test, kernel_fn, noise_var=1e-4):
    # </span></pre>{planted("code")}
    print('{planted("printed")}')
    raise ValueError('{planted("exception")}')
"""


def hand_in_markup(course):
    notebook = answered(course, PLANTED_ANSWER)
    next(cell for cell in notebook["cells"] if cell["id"] == "notes")["source"] = planted("note")
    folder = hand_in(course, PLANTED_ID, PLANTED_CODE, notebook)
    (folder / f"exercise {planted('file')}.py").write_text("")
    with gradebook(course) as book:
        book.add_student(PLANTED_ID, first_name=planted("first"), last_name=planted("last"))


@contextlib.contextmanager
def browser_page(*allowed):
    """A page that can reach only the addresses that begin with one of `allowed`."""

    def route(request):
        if request.request.url.startswith(allowed):
            request.continue_()
        else:
            request.abort()

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM) as browser,
    ):
        page = browser.new_page()
        page.context.route("**/*", route)
        yield page


def assert_inert(page, *labels):
    """The planted texts with these labels are on the page, and no planted text has acted."""
    made = page.locator(".planted, [href^=javascript], img[src=x]").count()
    assert not made and not page.evaluate("window.ran"), f"a student's markup acted in {page.url}"
    text = " ".join(page.locator("body").text_content().split())
    for label in labels:
        assert planted(label) in text, f"the {label} is not shown in {page.url}"
