"""How an entry of a transcript is printed."""

import textwrap

from towline_cli.output import Json, plural

_RESULT_LINES = 6


def describe_entry(entry: Json) -> str:
    text = entry["text"].rstrip()
    match entry["kind"]:
        case "user":
            return "\n" + textwrap.indent(text, "> ", lambda _: True) + "\n"
        case "agent" | "plan":
            return str(text)
        case "tool":
            return f"* {entry['title']}"
        case "result":
            lines = text.splitlines()
            if len(lines) > _RESULT_LINES:
                lines[_RESULT_LINES:] = [f"… {plural(len(lines) - _RESULT_LINES, 'more line')}"]
            return textwrap.indent("\n".join(lines), "    ")
    return f"[{entry['kind']}] {text}"
