"""A model that plays the Scratchpad's partner."""

PLAN = {
    "mode": "jot",
    "skill_id": "",
    "subject": "",
    "question": "",
    "subject_changed": False,
    "passages": [],
}


class Partner:
    """It routes as `plan` says, answers a form with `form`, and writes `text` otherwise."""

    def __init__(self, model):
        self.plan, self.form, self.text = {}, {}, "Written."
        model.always(self._reply)

    def _reply(self, request):
        system = request["messages"][0]["content"]
        if system.startswith("You route"):
            return PLAN | self.plan
        return self.form if "only JSON" in system else self.text
