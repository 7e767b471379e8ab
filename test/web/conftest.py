"""Tests of wasm in Node and in real browsers. Without --full, only Chromium runs."""

import functools
import http.server
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.firefox.service import Service as FirefoxService

ROOT = Path(__file__).resolve().parents[2]


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also Firefox, Emscripten and the page")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: only with --full")


def pytest_collection_modifyitems(config, items):
    items[:] = [i for i in items if config.getoption("--full") or not i.get_closest_marker("full")]


def run(*command, check=True, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0 or not check, f"{result.stdout[-3000:]}\n{result.stderr[-3000:]}"
    return result


@functools.cache
def environment(group, *conda_packages):
    """Installs the group, and puts its programs on PATH."""
    folders = "".join(f"$KILN_CACHE/conda/{package}/bin:" for package in conda_packages)
    script = f'source scripts/packages.sh && require_packages {group} && echo "{folders}$PATH"'
    return os.environ | {"PATH": run("bash", "-c", script, cwd=ROOT).stdout.strip()}


def start_chromium():
    path = environment("browser")["PATH"]
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium", path=path)
    # Its sandbox does not start in a container, and it opens only this checkout's pages.
    for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--no-proxy-server"):
        options.add_argument(flag)
    return webdriver.Chrome(
        service=ChromeService(shutil.which("chromedriver", path=path)), options=options
    )


def start_firefox():
    path = environment("more-browsers", "geckodriver")["PATH"]
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.binary_location = os.path.realpath(shutil.which("firefox-esr", path=path))
    service = FirefoxService(shutil.which("geckodriver", path=path), log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


@pytest.fixture(
    scope="session", params=["chromium", pytest.param("firefox", marks=pytest.mark.full)]
)
def browser(request):
    with {"chromium": start_chromium, "firefox": start_firefox}[request.param]() as driver:
        driver.set_script_timeout(300)
        yield driver


@pytest.fixture
def serve():
    """Gives a folder's address. Each request's line goes to `serve.requests`."""
    servers = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            start.requests.append(self.requestline)

    def start(folder):
        handler = functools.partial(Handler, directory=folder)
        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/"

    start.requests = []
    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
