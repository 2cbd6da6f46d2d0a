import itertools

import pytest
from agents import Agent


@pytest.fixture
def app(box):
    box.without_models()
    return box.repo()


@pytest.fixture
def sh(box, app):
    return box.shell(repo=app)


@pytest.fixture
def agent(box, app):
    """Each call gives a new conversation."""
    numbers = itertools.count()
    return lambda folder=app, host="claude-code": Agent(box, folder, host, f"conversation-{next(numbers)}")


@pytest.fixture
def names(sh):
    return lambda state="open": [name.removesuffix(".md") for name in sh(f"ls /scenes/{state}").split()]


@pytest.fixture
def webhooks(agent):
    """A conversation that has left work unfinished."""
    first = agent()
    first.turn(
        "Add retries to the webhook sender",
        "Retries with backoff are in webhooks/send.py.\n\nStill to do:\n- Sign the payloads\n- Add a dead-letter queue",
        "webhooks/send.py",
    )
    return first
