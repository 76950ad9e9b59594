"""The least that a FastAPI server with durable writes, agents and a terminal can be."""

import asyncio
import html
import os
import pty
import sqlite3
import subprocess
import sys

import uvicorn
from fastapi import FastAPI, WebSocket
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

app = FastAPI()
database = sqlite3.connect("bare.db")
database.executescript("""
    PRAGMA journal_mode=WAL;
    PRAGMA synchronous=FULL;
    CREATE TABLE IF NOT EXISTS tickets (title, body);
""")


class Ticket(BaseModel):
    title: str
    body: str


class Launch(BaseModel):
    git: list[str]
    folder: str


@app.get("/api/health")
async def health() -> bool:
    return True


@app.get("/")
async def page(title: str) -> HTMLResponse:
    return HTMLResponse(f"<div id=root>{html.escape(title)}</div>")


@app.post("/api/tickets")
async def create(ticket: Ticket) -> Ticket:
    with database:
        database.execute("INSERT INTO tickets VALUES (?, ?)", (ticket.title, ticket.body))
    return ticket


@app.post("/api/start")
async def start(launch: Launch) -> None:
    _start(launch)  # On the loop, since a thread would raise the floor.


def _start(launch: Launch) -> None:
    with database:
        database.execute("INSERT INTO tickets VALUES (?, ?)", (launch.folder, ""))
    subprocess.run(["git", "-c", "core.fsync=reference", *launch.git], check=True)
    subprocess.Popen(["claude"], cwd=launch.folder)


@app.websocket("/terminal")
async def terminal(socket: WebSocket, apart: bool = False) -> None:
    """It keeps nothing. `apart` has a second process read the output, and only pass it on."""
    child, shell = pty.fork()
    if not child:
        os.execvpe("bash", ["bash", "--norc"], os.environ | {"TERM": "xterm-256color"})
    source, output = shell, asyncio.Queue()
    if apart:
        source, sink = os.pipe()
        copy = "import os\nwhile os.write(1, os.read(0, 65536)): pass"
        await asyncio.create_subprocess_exec(sys.executable, "-c", copy, stdin=shell, stdout=sink)
    asyncio.get_running_loop().add_reader(source, lambda: output.put_nowait(os.read(source, 65536)))

    async def show():
        while True:
            await socket.send_bytes(await output.get())

    await socket.accept()
    showing = asyncio.create_task(show())
    async for keys in socket.iter_text():
        os.write(shell, keys.encode())
    showing.cancel()


uvicorn.run(app, port=int(sys.argv[1]), log_config=None, access_log=False)
