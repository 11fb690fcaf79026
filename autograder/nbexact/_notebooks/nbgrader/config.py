"""The one line of `nbgrader_config.py`."""

import logging
from contextvars import ContextVar

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Application, Config

_READING_SITE = ContextVar("reading_site", default=False)


def configure(config: Config) -> None:
    """Make nbgrader's own commands and pages release, grade and report through nbexact.

    It sets exporters, so the course's lists of preprocessors stay its own. It sets them by name, so a
    command that needs none of them imports none.
    """
    config.GenerateAssignment.exporter_class = "nbexact._notebooks.release.notebook.AssignmentExporter"
    config.GenerateSolution.exporter_class = "nbexact._notebooks.release.notebook.SolutionExporter"
    config.Autograde.exporter_class = "nbexact._exporters.GradingExporter"
    config.GenerateFeedback.exporter_class = "nbexact._exporters.FeedbackExporter"
    config.ExportApp.setdefault("plugin_class", "nbexact._lms.stock_export.FinalMarks")
    # A root shows that the course uses nbgrader's own exchange, and no plugin that this would displace.
    if "collect" not in config.ExchangeFactory and ("root" in config.Exchange or not _site_has_a_plugin()):
        config.ExchangeFactory.collect = "nbexact._notebooks.nbgrader.exchange.Collect"
        config.ExchangeFactory.setdefault("release_feedback", "nbexact._exporters.ReleaseCurrentFeedback")
        config.ExchangeFactory.setdefault(
            "release_assignment", "nbexact._notebooks.nbgrader.secrecy.ReleaseAssignment"
        )


def _site_has_a_plugin() -> bool:
    """Whether a configuration outside the course, which nbgrader reads apart, names an exchange plugin."""
    if _READING_SITE.get():
        # That configuration calls `configure` too. Only what it sets by itself counts.
        return True
    reading = _READING_SITE.set(True)
    try:
        site = Application(log_level=logging.CRITICAL)
        site.load_config_file("nbgrader_config", jupyter_config_path())
        return bool(site.config.ExchangeFactory)
    finally:
        _READING_SITE.reset(reading)
