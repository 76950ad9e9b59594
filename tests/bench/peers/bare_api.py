"""The least that a FastAPI server with durable writes can be. It is run as a program."""

import sqlite3
import sys

import uvicorn
from fastapi import FastAPI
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


@app.post("/api/tickets")
async def create(ticket: Ticket) -> Ticket:
    with database:
        database.execute("INSERT INTO tickets VALUES (?, ?)", (ticket.title, ticket.body))
    return ticket


uvicorn.run(app, port=int(sys.argv[1]), log_config=None, access_log=False)
