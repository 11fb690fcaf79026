"""The course's rule for late work: our own percentage, or one of nbgrader's plugins."""

from nbgrader.converters import Autograde
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties

from nbexact._book.book import LatePolicy
from nbexact._book.lateness import percent_per_day
from nbexact._errors import CourseError
from nbexact._notebooks.nbgrader.course import Course


def late_policy(course: Course, assignment: str) -> LatePolicy:
    settings = course.settings
    stage = AssignLatePenalties(parent=Autograde(coursedir=course.narrowed(assignment), parent=course.parent))
    plugin = stage.plugin_class(parent=stage)
    has_plugin = type(plugin) is not LateSubmissionPlugin or plugin.penalty_method != "none"
    if has_plugin and settings.late_percent_per_day:
        raise CourseError(
            "nbgrader_config.py sets two late penalties: c.Nbexact.late_percent_per_day, and nbgrader's "
            "plugin. Keep one."
        )
    if has_plugin:
        return LatePolicy(plugin.late_submission_penalty, settings.free_late_days)
    if settings.late_percent_per_day:
        return LatePolicy(percent_per_day(settings.late_percent_per_day), settings.free_late_days)
    return LatePolicy()
