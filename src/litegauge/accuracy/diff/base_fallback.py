"""Find a base that runs the model, and say what happened if none does."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from litegauge.accuracy.diff.job import BaseFailed, Job
from litegauge.accuracy.diff.recorder import Ledger
from litegauge.accuracy.diff.stepper import Stepper
from litegauge.accuracy.diff.vs_backends import compare_backends
from litegauge.errors import BackendError, LitegaugeError, RunError
from litegauge.results.records import Notice
from litegauge.session.config import RuntimeConfig


def answer(
    compare: Callable[[Job], None],
    job_for: Callable[[RuntimeConfig], Job],
    bases: Sequence[RuntimeConfig],
) -> Job:
    """Compare with the first base that accepts the model."""
    refusals: list[tuple[RuntimeConfig, RunError]] = []
    for base in bases:
        job = job_for(base)
        if refusals and job.required and base in job.configs and compare is compare_backends:
            continue
        try:
            compare(job)
        except BackendError as error:
            if not refusals or error.backend != base.backend:
                raise
            continue  # This last resort may not be installed, or may not take the shapes.
        except BaseFailed as failure:
            if failure.refused:
                refusals.append((base, failure.error))
                continue
            if compare is not compare_backends or not _crashed_alone(job, failure.error):
                raise failure.error from None
        if not job.comparisons:
            raise _nothing(job)
        if refusals:
            message = f"The base is {base.label}, because {refusals[0][1].message}"
            job.warnings.append(Notice("other-base", f"{message.rstrip('.')}."))
        return job
    raise refusals[0][1]


def _crashed_alone(job: Job, error: RunError) -> bool:
    """If another runtime gets through the cases, record the base's crash as the finding."""
    for config in job.configs if error.kind == "crash" else ():
        with suppress(LitegaugeError):
            with Stepper(config, job.cuts) as stepper:
                for _, case in job.cases():
                    stepper.whole(case)
            ledger = Ledger(job.cuts.entry, job.base.label)
            ledger.crashed = True
            ledger.fail(None, f"{error.message}; {config.label} runs the model", lambda: None)
            job.comparisons, job.evidence = [ledger.comparison(job.base, runtime_host=None)], [None]
            return True
    return False


def _nothing(job: Job) -> RunError:
    if not job.skipped:
        message = "nothing was compared: no case gave an output that an op computes"
        return RunError(message, "A streaming model needs --stateful and enough --cases.")
    reasons = job.skipped
    return RunError(
        f"nothing was compared with {job.base.label}: {reasons[0].reason}",
        "\n".join(each.reason for each in reasons[1:]) or "Choose another --backend.",
    )
