"""Write-back under kills at random moments, to a service that fails a third of the time.

HARDWON_TEST_KILLS sets the number of kills.
"""

import os
import random
from collections import defaultdict

from doomed import doomed
from web_server import Answer

from hardwon.ledger import history

KILLS = int(os.environ.get("HARDWON_TEST_KILLS", 4))


class Flaky:
    """Half of its failures come after it has applied the change. It pays no heed to the keys."""

    def __init__(self, seed):
        self._chance, self.applied, self.failures = random.Random(seed), defaultdict(list), 0

    def __call__(self, sent):
        draw = self._chance.random()
        if draw > 1 / 6:
            self.applied[sent.json["id"]].append((sent.headers["idempotency-key"], sent.json))
        if draw > 1 / 3:
            return {}
        self.failures += 1
        return Answer(status=self._chance.choice([500, 503, 429, None]))


def test_the_service_gets_every_change_in_order_and_ends_with_the_last(project, model, service):
    chance, service.otherwise = random.Random(1), Flaky(2)
    project.triage(count=4)
    project.write("workflow.json", {"write_back": [{"table": "rows", "url": service.url + "/t/{id}"}]})
    model.always(lambda _: {"label": random.choice("ab")})
    project.run()

    def command():
        kind = chance.choice(["run", "correct", "correct", "undo"])
        if kind == "run":
            return ["run", "--redo"]
        if kind == "undo":
            return ["undo", project.workspace.log("rows", limit=1)[0]["id"]]
        rows = [{"id": f"{n:03}", "note": chance.random()} for n in chance.sample(range(1, 5), 2)]
        return ["db", "upsert", "rows", project.write("edits.json", rows)]

    # The moments before a command's first write are of no interest, and are the same each time.
    kills, lengths = 0, {}
    while kills < KILLS:
        arguments = command()
        length = lengths.get(arguments[0])
        moment = chance.randint(length // 3, length + 20) if length else 0
        code, printed, counted = doomed(project.root, *arguments, moment=moment)
        assert code in (-9, 0), printed
        kills += code == -9
        if code == 0:
            lengths[arguments[0]] = counted
    for _ in range(20):
        if not project.workspace.write_back.send()[0]["waiting"]:
            break

    changed = defaultdict(list)
    with project.workspace._ledger.database.read() as connection:
        for entry in reversed(project.workspace.log("rows")):
            for table, _, before, after in history.rows_of(connection, entry["id"]):
                if table == "rows" and (before and before.data) != (after and after.data):
                    changed[(after or before).data["id"]].append(after and after.data)
    for name, values in changed.items():
        applied = service.otherwise.applied[name]
        # A repeat comes straight after its first copy, or not at all.
        once = [one for number, one in enumerate(applied) if not number or one != applied[number - 1]]
        assert [_as_row(body) for _, body in once] == values
    last = {name: _as_row(applied[-1][1]) for name, applied in service.otherwise.applied.items()}
    assert {name: row for name, row in last.items() if row} == {row["id"]: row for row in project.rows()}
    print(
        f"{kills} kills, {sum(map(len, changed.values()))} changes, {len(service.requests)} requests,"
        f" {service.otherwise.failures} failed"
    )


def _as_row(body):
    return None if body.get("_deleted") else {name: one for name, one in body.items() if one is not None}
