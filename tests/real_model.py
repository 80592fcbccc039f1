"""A real chat model on a real server, for tests of the protocol."""

import os

import pytest


@pytest.fixture
def real_model(monkeypatch):
    from cr_refiner.chains.models import chat_model

    url, name = os.environ.get("CR_REFINER_TEST_MODEL_URL"), os.environ.get("CR_REFINER_TEST_MODEL")
    if not (url and name):
        pytest.skip('set CR_REFINER_TEST_MODEL_URL and CR_REFINER_TEST_MODEL: eval "$(.ci/model-server)"')
    monkeypatch.setenv("CR_REFINER_TIMEOUT", "300")  # Parallel test workers queue for the one server.
    return chat_model(name, url)
