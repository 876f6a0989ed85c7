"""`surelabel dashboard`."""

import sys
from typing import Annotated
from urllib.parse import urlencode

import typer

from backend.errors import SurelabelError
lazy from backend.environment import read_environment
lazy from backend.serving.private_redis import redis_for_command
lazy from backend.serving.supervisor import is_serving
lazy from backend.store.logins import MINUTES, issue_code


def dashboard(
    project: Annotated[int | None, typer.Argument(min=1, help="The one to open on.", show_default=False)] = None,
) -> None:
    """Print a link that logs you in to the dashboard once, and open it."""
    environment = read_environment()
    if not is_serving(environment):
        raise SurelabelError(f"Surelabel is not running at {environment.local_url}. Start `surelabel serve`.")
    with redis_for_command(environment) as redis:
        query = {"code": issue_code(redis)} | ({"back": f"/projects/{project}"} if project else {})
    link = f"{environment.local_url}/dashboard/login?{urlencode(query, safe='/')}"
    print(link, flush=True)
    print(f"It works once, for {MINUTES} minutes. The password is in {environment.password_file}.", file=sys.stderr)
    if sys.stdout.isatty():
        typer.launch(link)
