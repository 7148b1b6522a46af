import pytest
from reviews import Cast


@pytest.fixture
def cast(project, model):
    return Cast(project, model)
