"""ACP tells of a tool call in pieces. This gathers them into one call and one result."""

from towline.protocol.base import Model
from towline_runner.agents import actions
from towline_runner.agents.actions import Action
from towline_runner.agents.drivers.driver import Frame, text_of
from towline_runner.agents.events import Asked, Events, Said, called

_OVER = ("completed", "failed")


class ToolCalls(Model):
    known: dict[str, Frame] = {}
    shown: set[str] = set()

    def update(self, piece: Frame, cwd: str) -> Events:
        call = self._gather(piece)
        is_described = call.get("status", "pending") != "pending" or call.get("content")
        if is_described:
            yield from self._show(call, cwd)
        if call.get("status") in _OVER:
            del self.known[call["toolCallId"]]
            self.shown.remove(call["toolCallId"])
            parts = [part["content"] for part in call.get("content", ()) if "content" in part]
            yield Said(
                "result", text_of(parts), call=call["toolCallId"], failed=call["status"] == "failed"
            )

    def ask(self, request: str, piece: Frame, cwd: str) -> Events:
        call = self._gather(piece)
        yield from self._show(call, cwd)
        yield Asked(request, "permission", _describe(call, cwd))

    def _gather(self, piece: Frame) -> Frame:
        call = self.known.setdefault(piece["toolCallId"], {})
        given = [
            one for one in (call.get("rawInput"), piece.get("rawInput")) if isinstance(one, dict)
        ]
        call |= {name: value for name, value in piece.items() if value}
        call["rawInput"] = {name: value for one in given for name, value in one.items()}
        return call

    def _show(self, call: Frame, cwd: str) -> Events:
        if call["toolCallId"] not in self.shown:
            self.shown.add(call["toolCallId"])
            yield called(_describe(call, cwd), call["toolCallId"])


def _describe(call: Frame, cwd: str) -> Action:
    given, title, content = call["rawInput"], call.get("title", "A tool"), call.get("content", ())
    patches = {
        part["path"]: actions.hunks_between(part.get("oldText") or "", part["newText"])
        for part in content
        if part["type"] == "diff"
    }
    if call.get("kind") == "edit":
        if patches:
            return actions.editing(patches, cwd)
        if (action := actions.recognise(title, given, cwd)).edits:
            return action
    if call.get("kind") == "execute" and isinstance(command := given.get("command"), str):
        where = given.get("workdir") or given.get("cwd") or cwd
        return actions.running(command, where="" if where == cwd else where)
    # Gemini gives a command only as the title, with its folder in a note.
    notes = text_of([part["content"] for part in content if "content" in part])
    if call.get("kind") == "execute" and not given and f"working directory {cwd}]" in notes:
        return actions.running(title)
    action = actions.using(title, given, cwd)
    return action if given else Action(title, notes)
