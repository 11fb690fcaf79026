"""The one line of `nbgrader_config.py`."""

from traitlets.config import Config


def configure(config: Config) -> None:
    """Make nbgrader's own commands and pages release, grade and report through nbexact.

    It sets exporters, so the course's lists of preprocessors stay its own. It sets them by name, so a
    command that needs none of them imports none.
    """
    config.GenerateAssignment.exporter_class = "nbexact._release.notebook.AssignmentExporter"
    config.GenerateSolution.exporter_class = "nbexact._release.notebook.SolutionExporter"
    config.Autograde.exporter_class = "nbexact._exporters.GradingExporter"
    config.GenerateFeedback.exporter_class = "nbexact._exporters.FeedbackExporter"
    config.ExportApp.setdefault("plugin_class", "nbexact._lms.stock_export.FinalMarks")
    # A root shows that the course uses nbgrader's own exchange, and no plugin that this would displace.
    if "root" in config.Exchange and "collect" not in config.ExchangeFactory:
        config.ExchangeFactory.collect = "nbexact._nbgrader.exchange.Collect"
        config.ExchangeFactory.setdefault("release_feedback", "nbexact._exporters.ReleaseCurrentFeedback")
