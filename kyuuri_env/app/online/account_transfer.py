"""Follows a server to a new URL. Only on request, since the token is shown to whoever is there."""

import contextlib
from dataclasses import replace

from kyuuri_env.app.online.client import Client, login_for, server_key
from kyuuri_env.app.online.protocol import name_key
from kyuuri_env.app.profile.store import Profile
from kyuuri_env.core.errors import InputError


async def move_account(profile: Profile, name: str, old_url: str, url: str, program: bool) -> None:
    """The profile changes only once the server at `url` has accepted the old token."""
    known = profile.servers_of(name_key(name))
    if server_key(old_url) not in known:
        others = f", but one for {', '.join(known)}" if known else ""
        raise InputError(f"this profile has no token of {name} for {old_url}{others}")
    login = replace(login_for(profile, old_url, name, program), url=url)
    async with contextlib.aclosing(Client(login).messages()) as messages:
        async for message in messages:
            if message["type"] == "welcome":
                profile.keep_token(server_key(url), name_key(name), login.token)
                return
