"""examples/web, as a user drives it."""

import re
from pathlib import Path

import pytest
from conftest import ROOT, environment, run
from selenium.webdriver.support.wait import WebDriverWait

pytestmark = pytest.mark.full
QUESTION = "Write one line of HTML with a <b> tag."


@pytest.fixture(scope="module")
def site():
    return Path(run(ROOT / "examples/web/build.sh").stdout.strip())


@pytest.fixture(scope="module")
def model():
    return Path(run(ROOT / "examples/llm/fetch.sh").stdout.strip()) / "Q4_0.gguf"


@pytest.fixture(scope="module")
def node(site, model):
    def answer(*flags):
        result = run(
            "node", site / "ask.mjs", *flags, model, QUESTION, env=environment("emscripten")
        )
        return result.stdout.removesuffix("\n")

    return answer


class Page:
    def __init__(self, browser, address):
        self.browser = browser
        browser.get(address)

    def __getitem__(self, name):
        return self.browser.find_element("id", name)

    def text(self, name):
        return self[name].get_property("textContent")

    def ask(self, file=None, question=QUESTION):
        if file:
            self["file"].send_keys(str(file))
        self.browser.execute_script("document.forms[0].question.value = arguments[0]", question)
        self["ask"].click()
        WebDriverWait(self.browser, 300, 0.1).until(lambda _: self["ask"].is_enabled())
        return self.text("answer"), self.text("fault")

    def speeds(self, row):
        return [float(cell.text) for cell in self[row].find_elements("tag name", "td")]


@pytest.fixture
def page(browser, serve, site):
    return Page(browser, serve(site))


def test_both_modules_give_one_answer(node):
    assert node() == node("--plain")


def test_it_gives_nodes_answer_as_text_and_sends_nothing(page, serve, node, model):
    page.browser.execute_script("""window.seen = new Set();
        const status = document.getElementById("status");
        const observer = new MutationObserver(() => seen.add(status.textContent));
        observer.observe(status, {childList: true});""")
    assert page.ask(model) == (node(), "")
    assert re.search(r"<\w+>", page.text("answer"))
    assert page["answer"].find_elements("css selector", "*") == []
    statuses = page.browser.execute_script("return [...seen]")
    assert sum(status.startswith("Loading the model") for status in statuses) > 10
    page["kiln"].click()
    assert page.ask() == (node("--off"), "")
    assert min(page.speeds("with") + page.speeds("without")) > 0
    assert all(re.fullmatch(r"GET /[\w.-]* HTTP/1.1", line) for line in serve.requests)


def test_it_names_the_cause_and_then_works_again(page, model, tmp_path):
    head = model.read_bytes()[: 3 << 20]
    for name, (start, size, cause) in {
        "<i>notes.gguf": (b"no model", 8, "it is not a GGUF file"),
        "huge.gguf": (head, 3 << 30, "it has 3.0 GiB, and the limit is 2 GiB"),
        "cut.gguf": (head, len(head), "corrupted or incomplete"),
        "other.gguf": (
            head.replace(b"llama", b"lxama"),
            model.stat().st_size,
            "unknown model architecture",
        ),
    }.items():
        with (tmp_path / name).open("wb") as file:
            file.write(start)
            file.truncate(size)
        answer, fault = page.ask(tmp_path / name)
        assert (answer, fault.startswith(f"Cannot load {name}: "), cause in fault) == (
            "",
            True,
            True,
        ), fault
    assert page.ask(model, "so " * 2000) == (
        "",
        "Cannot answer: the question has over 1,024 tokens",
    )
    assert "Paris" in page.ask(question="What is the capital of France?")[0]


def test_it_fits_a_phone(page):
    page.browser.execute_script("document.documentElement.style.width = '320px'")
    assert page.browser.execute_script("return document.body.scrollWidth") <= 320


def test_a_wrong_port_is_refused_before_the_build():
    assert run(ROOT / "examples/web/run.sh", "80; true", check=False).returncode == 2
