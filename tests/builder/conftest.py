"""A way to take a turn in which the model makes given calls."""

import pytest
from fake_model import calls


@pytest.fixture
def build(project, model):
    def turn(*made, message="Please do it.", code=None):
        model.says(*[calls(*made)] * bool(made), "Done.")
        done = project.cli("build", message, "--json")
        assert code in (None, done.code), done.out + done.err
        return done.json

    return turn
