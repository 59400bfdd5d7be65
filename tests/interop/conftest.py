import pytest


def pytest_sessionfinish(session, exitstatus):
    """A suite that skipped every case has shown nothing."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    collect_only = session.config.option.collectonly
    if exitstatus == pytest.ExitCode.OK and not collect_only and not reporter.stats.get("passed"):
        reporter.write_line("\nNo case ran.", red=True)
        session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED
