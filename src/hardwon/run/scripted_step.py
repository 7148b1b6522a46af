"""A scripted step: runs code/<id>/main.py in the sandbox, and takes its output file."""

from functools import partial
from typing import Any

from hardwon.agent import commands, effects
from hardwon.agent.delivery import guides
from hardwon.agent.outputs import write_log
from hardwon.agent.task import Task
from hardwon.errors import HardwonError, InputError, RefusedError, StepError, UncertainError
from hardwon.guard import nofollow
from hardwon.guard.interpreter import interpreter_executable
from hardwon.ledger.disk import digest, read_or_none
from hardwon.plan.steps import ScriptedStep
from hardwon.run.commit import Work, commit, validate
from hardwon.secrecy import redacted
from hardwon.text.reading import decode, parse_json

MAX_OUTPUT_BYTES = 64 * 2**20
_QUOTED_CHARACTERS = 1500


def run_script(work: Work[ScriptedStep]) -> Any:
    """Gives the committed output."""
    task, work.origin = work.task, {"by": "script"}
    work.stage.handed = work.journal.record(
        "guides",
        lambda: [one.record() | {"delivery": "readable"} for one in guides(task.grant) if one.version],
    )
    for _ in range(task.attempts):
        work.attempts += 1
        ran: dict[str, Any] = {}
        verdict = "interrupted"
        try:
            ran = work.journal.record("script", partial(_run, task, work.attempts))
            if "problem" in ran:
                raise InputError(ran["problem"])
            validate(task, ran["output"])
            commit(work, ran["output"])
            verdict = "passed"
            return ran["output"]
        except HardwonError as error:
            verdict = str(error)
            if not isinstance(error, InputError):
                raise
            work.verdict = verdict
            work.trail.append(f"Attempt {work.attempts} failed: {verdict}")
        finally:
            log = {"verdict": verdict, "exit_code": ran.get("exit_code"), "printed": ran.get("printed")}
            write_log(task, work.attempts, log)
    raise StepError(str(work.verdict))


def _run(task: Task[ScriptedStep], attempt: int) -> dict[str, Any]:
    step, workflow = task.step, task.run.workflow
    # A script that nothing is asked of may leave either kind of output, or none.
    optional = not step.gives_json and not step.context_output
    names = ["output.json", "output.md"] if optional else [step.output_name]
    version = str(digest(read_or_none(workflow.root / step.script)))[:12]
    call = effects.Call(
        "script", {"script": step.script, "version": version}, attempt, task.grant.files.network
    )
    done = effects.guarded(task, call, lambda _: _executed(task, names))
    ran: dict[str, Any] = {"exit_code": done.get("exit_code"), "printed": done["text"]}
    if "problem" in done:
        return {**ran, "problem": done["problem"]}
    for name in names:
        try:
            text = decode(nofollow.read_bytes(task.grant.folder / name, MAX_OUTPUT_BYTES), name)
            # The next step reads the file, so that is no place for a secret either.
            if (safe := redacted(text)) != text:
                nofollow.write_bytes(task.grant.folder / name, (text := safe).encode())
            return {
                **ran,
                "output": parse_json(text, name) if step.gives_json or name == "output.json" else text,
            }
        except FileNotFoundError:
            continue
        except (InputError, RefusedError) as error:
            return {**ran, "problem": str(error)}
    if optional:
        return {**ran, "output": None}
    return {
        **ran,
        "problem": f"{step.script} did not write {step.output_name} in its folder, $STEP_OUTPUT_DIR.",
    }


def _executed(task: Task[ScriptedStep], outputs: list[str]) -> effects.Result:
    script, workflow = task.step.script, task.run.workflow
    for name in outputs:
        nofollow.remove(task.grant.folder / name)
    python = interpreter_executable(commands.python_of(workflow))
    done = commands.run(task, [python, "-B", str(workflow.root / script)], task.seconds)
    told = {"text": done.output, "exit_code": done.exit_code, "failed": bool(done.exit_code)}
    if done.timed_out or done.passed_limit:
        limit = f"time limit of {task.seconds:g} seconds (limits.seconds)"
        if done.passed_limit:
            limit = f"limit of {done.passed_limit}"
        problem = f"{script} passed its {limit}."
        if task.grant.files.network:
            raise UncertainError(problem)
        return told | {"problem": problem}
    last_words = done.output.strip()[-_QUOTED_CHARACTERS:]
    if task.run.options.test and (task.config.network or task.config.secrets):
        last_words = (
            "A test withholds the network and the secrets that this step is granted, so only a real run can"
            f" show whether it works. Its last line was: {last_words.splitlines()[-1] if last_words else ''}"
        )
    problem = f"{script} ended with exit code {done.exit_code}.\n{last_words}".strip()
    return told | {"problem": problem} if done.exit_code else told
