import pytest


@pytest.fixture
def app(box):
    box.without_models()
    return box.repo()


@pytest.fixture
def sh(box, app):
    return box.shell(repo=app)
