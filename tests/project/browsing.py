"""A real browser for tests, and a student whose every text is markup."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from support import ENVIRONMENT, RIGHT, answered, gradebook, hand_in

CHROMIUM = shutil.which("chromium")
TOKEN, PATIENCE = "test", 60  # seconds, for a busy machine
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
    (folder / f"{planted('file')}.pdf").write_text("A scan.")
    notebook["cells"].insert(0, {"cell_type": "markdown", "source": planted("elsewhere")})
    hand_in(course, PLANTED_ID, None, notebook)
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


@contextlib.contextmanager
def jupyter_server(root):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    runtime, log = root.with_name("runtime"), root.with_name("server.log")
    command = [
        *(sys.executable, "-m", "jupyter_server", "--allow-root", "--ip=127.0.0.1"),
        *(f"--port={port}", "--port-retries=0", f"--IdentityProvider.token={TOKEN}"),
        "--ServerApp.jpserver_extensions=nbgrader.server_extensions.formgrader=True",
    ]
    settings = ENVIRONMENT | {"JUPYTER_NO_CONFIG": "1", "JUPYTER_RUNTIME_DIR": str(runtime)}
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=root, env=settings, stderr=output) as process,
    ):
        try:
            deadline = time.monotonic() + PATIENCE
            while "is running at" not in log.read_text():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()


@contextlib.contextmanager
def formgrader(root):
    """Opens a page of the formgrader, or a file of the course, once it has filled itself in."""
    with jupyter_server(root) as server, browser_page(server, root.as_uri()) as page:
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{server}formgrader/gradebook?token={TOKEN}")  # logs in

        def open_page(place):
            is_file = not isinstance(place, str)
            page.goto(place.as_uri() if is_file else f"{server}formgrader/{place}")
            page.wait_for_function("!window.jQuery || !jQuery.active")
            expect(page.get_by_text("Loading, please wait")).to_have_count(0)
            return page

        yield open_page


def assert_inert(page, *labels):
    """The planted texts with these labels are on the page, and no planted text has acted."""
    made = page.locator(".planted, [href^=javascript], img[src=x]").count()
    assert not made and not page.evaluate("window.ran"), f"a student's markup acted in {page.url}"
    text = " ".join(page.locator("body").text_content().split())
    for label in labels:
        assert planted(label) in text, f"the {label} is not shown in {page.url}"
