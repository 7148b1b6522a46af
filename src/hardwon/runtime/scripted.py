"""A scripted step: runs code/<id>/main.py in the sandbox, and takes its output file."""

from functools import partial
from typing import Any

from hardwon.errors import HardwonError, InputError, RefusedError
from hardwon.guard import nofollow
from hardwon.guard.sandbox import interpreter_executable
from hardwon.plan.steps import ScriptedStep
from hardwon.runtime import commands, records
from hardwon.runtime.checkpoint import checkpoint
from hardwon.runtime.commit import Work, commit, validate
from hardwon.runtime.delivery import guides
from hardwon.runtime.unit import StepError, Unit
from hardwon.text import decode, parse_json

MAX_OUTPUT_BYTES = 64 * 2**20
_QUOTED_CHARACTERS = 1500


def run_script(unit: Unit[ScriptedStep], work: Work) -> Any:
    """Gives the committed output."""
    work.origin = {"by": "script"}
    work.details["handed"] = checkpoint(
        "guides",
        lambda: [one.record() | {"delivery": "readable"} for one in guides(unit.grant) if one.version],
    )
    for _ in range(unit.attempts):
        work.attempts += 1
        ran: dict[str, Any] = {}
        verdict = "interrupted"
        try:
            ran = checkpoint("script", partial(_run, unit))
            if "problem" in ran:
                raise InputError(ran["problem"])
            validate(unit, ran["output"])
            checkpoint("commit", partial(commit, unit, ran["output"], work))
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
            records.write_log(unit, work.attempts, log)
    raise StepError(str(work.verdict))


def _run(unit: Unit[ScriptedStep]) -> dict[str, Any]:
    step, workflow = unit.step, unit.run.workflow
    # A script that nothing is asked of may leave either kind of output, or none.
    optional = not step.gives_json and not step.context_output
    names = ["output.json", "output.md"] if optional else [step.output_name]
    for name in names:
        nofollow.remove(unit.grant.folder / name)
    done = commands.run(
        unit,
        [interpreter_executable(commands.python_of(workflow)), "-B", str(workflow.root / step.script)],
        unit.seconds,
    )
    ran: dict[str, Any] = {"exit_code": done.exit_code, "printed": done.output}
    if done.timed_out:
        return {
            **ran,
            "problem": f"{step.script} passed its time limit of {unit.seconds:g} seconds (limits.seconds).",
        }
    if done.exit_code:
        last_words = done.output.strip()[-_QUOTED_CHARACTERS:]
        return {
            **ran,
            "problem": f"{step.script} ended with exit code {done.exit_code}.\n{last_words}".strip(),
        }
    for name in names:
        try:
            text = decode(nofollow.read_bytes(unit.grant.folder / name, MAX_OUTPUT_BYTES), name)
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
