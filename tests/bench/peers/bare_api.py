"""The least that a FastAPI server with durable writes and a terminal can be, as a program."""

import asyncio
import html
import os
import pty
import sqlite3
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


@app.websocket("/terminal")
async def terminal(socket: WebSocket) -> None:
    """One process holds both ends, and keeps nothing."""
    child, shell = pty.fork()
    if not child:
        os.execlpe("bash", "bash", "--norc", os.environ | {"TERM": "xterm-256color"})
    output = asyncio.Queue()
    asyncio.get_running_loop().add_reader(shell, lambda: output.put_nowait(os.read(shell, 65536)))

    async def show():
        while True:
            await socket.send_bytes(await output.get())

    await socket.accept()
    showing = asyncio.create_task(show())
    async for keys in socket.iter_text():
        os.write(shell, keys.encode())
    showing.cancel()


uvicorn.run(app, port=int(sys.argv[1]), log_config=None, access_log=False)
