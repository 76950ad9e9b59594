import asyncio

import pytest

from towline.protocol.secrets import WriteSecretFile
from towline_runner.errors import Refusal
from towline_runner.git.worktree import Worktree
from towline_runner.tools.secret_chores import write_file


def test_no_secret_file_is_written_in_the_users_checkout(tmp_path):
    checkout = Worktree(tmp_path, tmp_path, "APP-1", "main", "main", first_commit="")
    chore = WriteSecretFile.model_construct(path=".env", template="A=1", append=False)
    with pytest.raises(Refusal, match="writes nothing in the user's checkout"):
        asyncio.run(write_file(None, checkout, chore))
    assert list(tmp_path.iterdir()) == []
