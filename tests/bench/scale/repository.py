"""A repository with a long history, many branches and tags, and the files of a large diff."""

import subprocess

from tests.support.repos import git, make_repository


def make_old_repository(path, size):
    path = make_repository(path, {})
    stream = "".join(_stream(size)).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=path, input=stream, check=True)
    git(path, "pack-refs", "--all")
    git(path, "reset", "--quiet", "--hard")
    return path


def _stream(size):
    for number in range(1, size.commits + 1):
        yield f"commit refs/heads/main\nmark :{number}\n"
        yield f"committer Test User <user@example.com> {1_500_000_000 + number * 600} +0000\n"
        yield _data(f"Change {number}")
        if number == 1:
            yield from (_file(_module(n), _lines(n)) for n in range(size.changed_files))
        yield _file(f"notes/{number % 10}/{number % 97}.md", f"As of change {number}\n")
    for number in range(size.branches):
        kind = "tags/v" if number % 4 == 0 else "heads/topic-"
        yield f"reset refs/{kind}{number}\nfrom :{1 + number * size.commits // size.branches}\n\n"


def _module(number):
    return f"src/part_{number // 50:03}/module_{number:05}.py"


def _lines(number):
    return "".join(
        f"total_{line} = {'price' if line in (5, 6, 20) else 'keep'}(order.items[{number}])\n"
        for line in range(30)
    )


def _file(path, text):
    return f"M 100644 inline {path}\n{_data(text)}"


def _data(text):
    return f"data {len(text)}\n{text}\n"
