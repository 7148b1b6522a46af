"""One turn of a model, within the limits. Every try that the provider charges for is counted as a call."""

from dataclasses import replace

from hardwon.agent.budget import Budget
from hardwon.agent.conversation import size_of
from hardwon.agent.deadline import Deadline
from hardwon.errors import StoppedError
from hardwon.models import client
from hardwon.models.names import CHARACTERS_PER_TOKEN

_MOST_TRIES = 4


def paid_call(
    request: client.Request, prompt_tokens: int, budget: Budget, deadline: Deadline
) -> client.Reply:
    """Raises ModelError, or HaltError where the limits leave no room for a try."""
    for _ in range(_MOST_TRIES - 1):
        try:
            return _try(request, prompt_tokens, budget, deadline)
        except client.ModelError as error:
            if not error.again:
                raise
            # A second stream would repeat what the first has told.
            request = replace(request, on_text=None, needs_room=request.needs_room or error.needs_room)
    return _try(request, prompt_tokens, budget, deadline)


def _try(request: client.Request, prompt_tokens: int, budget: Budget, deadline: Deadline) -> client.Reply:
    seconds = deadline.seconds_left()
    # Neither loading the model nor waiting for the rate is part of the session's own time.
    with deadline.paused():
        client.prepare(request.model)
        reserved = budget.reserve(request.model, prompt_tokens)
    try:
        reply = client.call_model(
            replace(request, max_tokens=reserved.max_tokens, seconds=seconds), deadline.stop
        )
    except client.ModelError as error:
        if error.lost and (error.lost.input_tokens or error.lost.usd):
            budget.settle(reserved, error.lost, _answer_tokens(error.lost))
        else:
            budget.release(reserved, error.billed)
        raise
    except StoppedError:
        raise
    except Exception:
        # Other calls may be waiting to hear what this one cost.
        budget.release(reserved, True)
        raise
    budget.settle(reserved, reply, _answer_tokens(reply))
    return reply


def _answer_tokens(reply: client.Reply) -> int:
    return size_of([reply.response]) // CHARACTERS_PER_TOKEN
