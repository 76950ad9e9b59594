"""The real agent CLIs, pointed at the scripted model."""

import json
import shutil
import socket
from pathlib import Path

from tests.support.model_script import parse_script
from tests.support.waiting import unavailable

PROGRAMS = Path(__file__).parent.parent / "agents/node_modules/.bin"
DOT = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
"""A picture, in base64."""


def _claude(url, repo):
    trusted = {str(repo): {"hasTrustDialogAccepted": True}}
    state = {"hasCompletedOnboarding": True, "projects": trusted}
    return {".claude.json": json.dumps(state)}, {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_AUTH_TOKEN": "made-up",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }


def _codex(url, repo):
    settings = f"""
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features.plugins = false
        [model_providers.scripted]
        name = "scripted"
        base_url = "{url}/v1"
        env_key = "SCRIPTED_KEY"
        wire_api = "responses"
    """
    return {".codex/config.toml": settings}, {"SCRIPTED_KEY": "made-up"}


def _gemini(url, repo):
    settings = {
        "model": {"name": "gemini-2.5-flash"},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    variables = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "made-up"}
    return {".gemini/settings.json": json.dumps(settings)}, variables


def _opencode(url, repo):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "models": {"m": {}, "other": {}},
        "options": {"baseURL": f"{url}/v1", "apiKey": "made-up"},
    }
    settings = {
        "$schema": "https://opencode.ai/config.json",
        "model": "scripted/m",
        "share": "disabled",
        "provider": {"scripted": provider},
    }
    off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
    variables = {f"OPENCODE_DISABLE_{what}": "1" for what in off} | {"npm_config_offline": "true"}
    return {".config/opencode/opencode.json": json.dumps(settings)}, variables


def _copilot(url, repo):
    return {".copilot/config.json": json.dumps({"trustedFolders": [str(repo)]})}, {
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "made-up",
        "COPILOT_MODEL": "scripted",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    }


SET_UP = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
    "copilot": _copilot,
}


class RealAgent:
    def __init__(self, name, towline, model):
        """Call this before `towline.up()`: agents get the environment that Towline started with."""
        if not (PROGRAMS / name).exists():
            unavailable(f"{name} is not installed: run `npm ci` in tests/agents")
        if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))]:
            unavailable("Real agents run only without a network: use scripts/isolated")
        self.name, self.model = name, model
        for program, path in ((name, PROGRAMS / name), ("node", shutil.which("node"))):
            (towline.root / "bin" / program).unlink(missing_ok=True)
            (towline.root / "bin" / program).symlink_to(path)
        files, variables = SET_UP[name](model.url, towline.root / "app")
        self.settings = {Path(towline.env["HOME"], path): text for path, text in files.items()}
        for path, text in self.settings.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        towline.env |= variables

    def on(self, when, *steps):
        """Script the turn that answers a message with this text. Later scripts go first."""
        self.model.script = [*parse_script([{"when": when, "steps": steps}]), *self.model.script]

    def running(self, command):
        """A step that needs approval. Codex asks only when the model wants out of its sandbox."""
        leave = {"sandbox_permissions": "require_escalated", "justification": "To finish"}
        return {"shell": command, "input": leave if self.name == "codex" else {}}

    def is_in_a_turn(self):
        return any((request["body"] or {}).get("tools") for request in self.model.requests)

    def last_request(self):
        """All that the model was last sent in a turn, as JSON."""
        bodies = (json.dumps(request["body"]) for request in reversed(self.model.requests))
        return next(body for body in bodies if '"tools": [{' in body)

    def remembers(self, text):
        """From its own history, and not from a recap."""
        return text in self.last_request() and "## So far" not in self.last_request()
