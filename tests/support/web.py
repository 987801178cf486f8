"""A real server and a real browser on loopback, and builds to serve."""

import html
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

from support.exams import skip_without

from examgen.api.building import build
from examgen.store.folder import open_key
from examgen.store.submissions import fields

SAME_SITE = {"Origin": "http://localhost"}
"""What a browser sends with a form to Flask's test client."""
SEED = "a-seed-that-must-stay-secret"
EVERY_KIND = """
title = "Quiz <b>& more</b>"
url = "https://exams.example.org"
[grades]
pass = 50
[[problem]]
type = "backprop"
[[problem]]
type = "update-formula"
[[problem]]
type = "concepts"
[[problem]]
type = "separability"
[[problem]]
type = "open"
text = "Why must the rate be small?"
solution = "A large step overshoots."
"""
PHONE = {"width": 360, "height": 700}
_ELSEWHERE = re.compile(r"https?://(?!127\.0\.0\.1:)").match
_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Chromium starts two renderers for each new window's address bar. The flag takes the place of
# Playwright's own, so its last two lines repeat what matters of that.
_LEAN = (
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "SpareRendererForSitePerProcess,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,DialMediaRouteProvider,"
    "HttpsUpgrades,LensOverlay,MediaRouter,OptimizationHints,PaintHolding,Translate"
)


def built(place, text=EVERY_KIND, variants=3, seed=SEED, **options):
    """Builds an exam into `place / "build"`, without PDFs, and returns that folder."""
    (place / "exam.toml").write_text(text, encoding="utf-8")
    folder = place / "build"
    build(place / "exam.toml", variants=variants, seed=seed, pdf="none", out=folder, **options)
    return folder


def right_answers(folder, index=0):
    """A sheet's code, and its key by the names of the form's fields."""
    key = open_key(folder)
    variant = key.variants[index]
    return variant.code, {name: part.answer for name, part in fields(key, variant).items()}


def words(response):
    """A page's text without its markup."""
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


@dataclass
class Server:
    process: subprocess.Popen
    address: str
    printed: str


@contextmanager
def serving(*arguments):
    """`examgen serve` on a free port. It is killed, with no chance to tidy up, on leaving."""
    command = [sys.executable, "-m", "examgen", "serve", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            printed = ""
            for line in process.stdout:
                printed += line
                if "Ctrl+C" in line:
                    break
            yield Server(process, re.search(r"http://127\.0\.0\.1:\d+", printed)[0], printed)
        finally:
            process.kill()


@contextmanager
def launched(name):
    """The system's Chromium, or its Firefox, which is driven by WebDriver BiDi."""
    skip_without(name)
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        path = shutil.which(name)
        if name == "chromium":
            browser = playwright.chromium.launch(executable_path=path, args=[*_OFFLINE, _LEAN])
        else:
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        yield browser
        browser.close()


def chromium():
    return launched("chromium")


@contextmanager
def devices(browser):
    """Gives a function that opens a page on a new phone, with storage of its own.

    No script may fail, break the page's policy or reach beyond the server.
    """
    contexts, faults = [], []

    def watch(page):
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: _ELSEWHERE(sent.url) and faults.append(sent.url))

    def device(**options):
        contexts.append(browser.new_context(**{"viewport": PHONE, **options}))
        contexts[-1].on("page", watch)
        return contexts[-1].new_page()

    yield device
    for context in contexts:
        context.close()
    assert faults == []


def cut_off(page):
    """What is out of sight to the right, or can be seen only by scrolling something sideways."""
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.evaluate(
        """[document.documentElement, ...document.querySelectorAll("main *")].filter((e) =>
            e.checkVisibility() && !e.closest("svg *, math *, .unseen, input, textarea") && (
                e.getBoundingClientRect().right > innerWidth + 1 ||
                (e.scrollWidth > e.clientWidth + 1 && getComputedStyle(e).overflowX != "visible")
            )).map((e) => e.outerHTML.slice(0, 120))"""
    )


@contextmanager
def script_held_back(page, name):
    """As on a slow network: the page's script comes only when the block ends."""
    held = []
    page.route(f"**/{name}*", lambda route: held.append(route))
    with page.expect_request(f"**/{name}*"):
        page.evaluate("setTimeout(() => location.reload())")
    yield
    held[0].continue_()
    page.unroute(f"**/{name}*")
