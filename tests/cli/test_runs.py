from click.testing import CliRunner

from towline_cli.commands import runs
from towline_cli.main import app


def test_ctrl_c_says_which_test_goes_on_and_which_were_not_begun(monkeypatch):
    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(runs, "Client", lambda: None)
    monkeypatch.setattr(runs._Runs, "names", lambda *_: ["unit tests", "lint"])
    monkeypatch.setattr(runs._Runs, "control", press_ctrl_c)
    result = CliRunner().invoke(app, "test APP-1")
    assert result.exit_code == 1
    assert "`towline test APP-1 'unit tests' --stop` ends it. Not begun: lint." in result.stderr
