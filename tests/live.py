"""Fixtures for real services and a real browser. A test is skipped, by name, when a part is missing."""

import shutil
import signal

import pytest

from tests.processes import stores
from tests.processes.service import Service, on_postgres

CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="session")
def postgres():
    with stores.postgres() as server:
        yield server


@pytest.fixture(scope="session")
def _started_embedded_service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("embedded")) as service:
        yield service.start()


@pytest.fixture(scope="module")
def embedded_service(_started_embedded_service):
    """Plain `evalsite serve`. All tests share it, so each uses names and slugs of its own."""
    service = _started_embedded_service
    service.web.signal(signal.SIGCONT)
    yield service
    # Its idle workers poll the database, which takes nearly a tenth of a core.
    service.web.signal(signal.SIGSTOP)


@pytest.fixture(scope="session")
def postgres_service(postgres, tmp_path_factory):
    """`evalsite serve` and `evalsite worker` on PostgreSQL and Redis, shared in the same way."""
    with on_postgres(postgres, tmp_path_factory.mktemp("postgres")) as service:
        yield service.start()


@pytest.fixture(params=["embedded", "postgres"])
def service(request):
    """Runs the test once on each."""
    return request.getfixturevalue(f"{request.param}_service")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    # The shell is the same engine without the windows around it, which cost more than the pages.
    chromium = shutil.which("chromium-headless-shell") or stores.program("chromium")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop running in this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        launched = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()
