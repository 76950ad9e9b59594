"""Does with secrets what a person has allowed an agent. Each gives its result in words."""

import asyncio
from dataclasses import replace

from towline.protocol.secrets import RunWithSecrets, WriteSecretFile
from towline.protocol.tools import SECRET_NAMED, quoted
from towline_runner.errors import Refusal
from towline_runner.git.worktree import Worktree
from towline_runner.runs.scripts import how_it_ended, output_end, script_line, worktree_variables
from towline_runner.sessions.place import Place
from towline_runner.tools.secret_files import place_in, write_secret_file

_OUTPUT_CHARACTERS = 20_000


async def run_with_secrets(place: Place, worktree: Worktree, chore: RunWithSecrets) -> str:
    shop = place.shop
    if not (folder := place_in(worktree.path, chore.folder)).is_dir():
        raise Refusal("bad_path", f"There is no folder {chore.folder} in the worktree.")
    values = {name: await asyncio.to_thread(shop.secrets.require, name) for name in chore.secrets}
    line = script_line([chore.command], await worktree_variables(place.ticket, worktree) | values)
    program = place.sides.open_run("With secrets", worktree)
    try:
        program.launch(replace(line, cwd=folder))
        try:
            await asyncio.wait_for(program.ended(), chore.seconds)
            ending = how_it_ended(program)
        except TimeoutError:
            ending = f"It was stopped after {chore.seconds} seconds."
        await program.stop()
        output = await output_end(shop, program, _OUTPUT_CHARACTERS)
    finally:
        # No process that has the values may outlive this, even if it is called off twice.
        await asyncio.shield(place.sides.close(program.record.id))
    return quoted(f"{ending} It had output.", output) if output else f"{ending} It had no output."


async def write_file(place: Place, worktree: Worktree, chore: WriteSecretFile) -> str:
    if worktree.is_users:
        message = "Towline writes nothing in the user's checkout. Run a command with the secret."
        raise Refusal("in_checkout", message)

    def write() -> bool:
        text = SECRET_NAMED.sub(lambda name: place.shop.secrets.require(name[1]), chore.template)
        return write_secret_file(worktree.path, chore.path, text, append=chore.append)

    ignored = " It was added to .gitignore." if await asyncio.to_thread(write) else ""
    return f"{chore.path} is written.{ignored} Never commit it, or copy its values elsewhere."
