"""Our settings in `nbgrader_config.py`, written `c.Nbexact.<name>`."""

from traitlets import Bool, CaselessStrEnum, Dict, Float, Integer, List, Unicode
from traitlets.config import LoggingConfigurable

from nbexact._catalogue import LANGUAGES
from nbexact._runner.job import Limits

#: The environment variable that holds the LMS's token, which is no setting as it must be in no file.
TOKEN = "NBEXACT_LMS_TOKEN"


class Nbexact(LoggingConfigurable):
    language = CaselessStrEnum(LANGUAGES, "en", help="The language of all that students read.").tag(
        config=True
    )
    pool_size = Integer(200, min=1, help="How many variants a release draws for each exercise.").tag(
        config=True
    )
    show_solutions = Bool(False, help="Put references and worked solutions in feedback.").tag(config=True)
    show_hidden_messages = Bool(False, help="Put a failed hidden assert's message in feedback.").tag(
        config=True
    )

    late_percent_per_day = Float(0, min=0, max=100, help="Lost for each day of lateness begun.").tag(
        config=True
    )
    free_late_days = Integer(0, min=0, help="Days of lateness that each student may use.").tag(config=True)

    lms_course = Unicode(help="The address of the course's page in Canvas or Moodle.").tag(config=True)
    lms_assignments = Dict(Unicode(), help="Titles or addresses in the LMS, by assignment.").tag(config=True)

    sandbox = Bool(True, help="Confine students' code. False is `--no-sandbox`.").tag(config=True)
    real_kernel = Bool(False, help="Run every notebook in a Jupyter kernel, not a fork.").tag(config=True)
    network = Bool(False, help="Let students' code use the network.").tag(config=True)
    readable = List(Unicode(), help="Further folders that students' code may read.").tag(config=True)

    notebook_seconds = Float(Limits.notebook_seconds, min=0.1, help="Time for a notebook.").tag(config=True)
    memory_mb = Integer(Limits.memory_mb, min=1, help="Memory for a notebook.").tag(config=True)
    processes = Integer(Limits.processes, min=1, help="Processes for a notebook.").tag(config=True)
    file_mb = Integer(Limits.file_mb, min=1, help="The size of files that a notebook writes.").tag(
        config=True
    )
    output_mb = Integer(Limits.output_mb, min=1, help="Output kept for a notebook.").tag(config=True)
