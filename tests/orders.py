"""Generated orders with two house rules, and a simulated model that never learns them."""

import random

from fake_model import item_of

QUEUES = {"refund": "billing", "parcel": "shipping", "broken": "support"}
TEXTS = [
    "I want a refund, please.",
    "Refund me.",
    "My parcel is late.",
    "It came broken.",
    "Where is the parcel?",
]
SCHEMA = {
    "type": "object",
    "properties": {
        "queue": {"enum": [*QUEUES.values(), "manager"]},
        "priority": {"enum": ["normal", "urgent"]},
    },
    "required": ["queue", "priority"],
}


def usual(item):
    return {
        "queue": next(to for word, to in QUEUES.items() if word in item["text"].lower()),
        "priority": "normal",
    }


def truth(item):
    answer = usual(item)
    if answer["queue"] == "billing" and float(item["amount"]) > 200:
        answer["queue"] = "manager"
    if item["plan"] == "enterprise":
        answer["priority"] = "urgent"
    return answer


class Orders:
    def __init__(self, project, model, **step):
        self.project, self.model, self.tables = project, model, project.workspace.tables
        self.items, self._chance = [], random.Random(7)
        project.triage(0, **{"validation_schema": SCHEMA, **step})
        model.always(lambda request: usual(item_of(request)))

    def arrive(self, count):
        """Adds orders to the inbox, and gives them."""
        pick, first = self._chance.choice, len(self.items) + 1
        new = [
            {
                "id": f"{number:03}",
                "plan": pick(["free", "team", "enterprise"]),
                "amount": str(self._chance.randint(5, 500)),
                "text": f"{pick(TEXTS)} Ref x{number}",
            }
            for number in range(first, first + count)
        ]
        self.items += new
        lines = ('{id},{plan},{amount},"{text}"\n'.format(**item) for item in self.items)
        self.project.write("inbox.csv", "id,plan,amount,text\n" + "".join(lines))
        return new

    def review(self, items, answer=truth):
        self.tables.upsert("rows", [{"id": item["id"], **answer(item)} for item in items], confirm=True)

    def reviewed(self, count):
        items = self.arrive(count)
        self.project.run()
        self.review(items)
        self.model.requests.clear()
        return items

    def right(self, items):
        saved = {row["id"]: row for row in self.project.rows()}
        return sum(truth(item).items() <= saved[item["id"]].items() for item in items)
