"""Find a base that runs the model, and say what happened if none does."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from litegauge.accuracy.backends import compare_backends
from litegauge.accuracy.findings import DiffResult as DiffResult
from litegauge.accuracy.job import BaseFailed, Job
from litegauge.accuracy.ledger import Ledger
from litegauge.accuracy.stepper import Stepper
from litegauge.errors import LitegaugeError, RunError, UsageError
from litegauge.records import Notice
from litegauge.session.target import Target


def answer(
    compare: Callable[[Job], None], job_for: Callable[[Target], Job], bases: Sequence[Target]
) -> Job:
    """Compare with the first base that accepts the model."""
    refusals: list[tuple[Target, RunError]] = []
    for base in bases:
        job = job_for(base)
        if refusals and job.required and base in job.targets and compare is compare_backends:
            continue
        try:
            compare(job)
        except UsageError as error:
            if not refusals or not error.message.startswith(("backend micro", "micro ")):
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
    for target in job.targets if "crashed" in error.message else ():
        with suppress(LitegaugeError):
            with Stepper(target, job.cuts) as stepper:
                for _, case in job.cases():
                    stepper.whole(case)
            ledger = Ledger(job.cuts.entry, job.base.label)
            ledger.crashed = True
            ledger.fail(None, f"{error.message}; {target.label} runs the model", lambda: None)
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
