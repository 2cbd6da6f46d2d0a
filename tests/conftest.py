import os

import pytest
from support import MODEL_CACHE, Sandbox

from dhee.store.search import models


def pytest_configure(config):
    """The models are fetched once, before any test. The tests themselves download nothing."""
    if not hasattr(config, "workerinput"):
        os.environ["HF_HUB_CACHE"] = MODEL_CACHE
        models.fetch(retry=True)


@pytest.fixture(scope="session", autouse=True)
def _no_real_home(tmp_path_factory):
    """Even a test that asks for no sandbox sees neither the real home nor a host's variables."""
    with Sandbox(tmp_path_factory.mktemp("session")):
        yield


@pytest.fixture
def box(tmp_path):
    with Sandbox(tmp_path) as sandbox:
        yield sandbox


@pytest.fixture
def sh(box):
    return box.shell()


@pytest.fixture
def mount(box):
    yield box.mount()
    assert "unexpected error" not in box.log()
