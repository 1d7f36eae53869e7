"""Fills the templates, which escape every value, and keeps the pictures that they point to."""

import functools
import hashlib
import re
from collections.abc import Hashable
from pathlib import Path

import jinja2
from markupsafe import Markup

from kyuuri_env.app.online.protocol import MAX_NAME, MAX_PASSWORD, encode
from kyuuri_env.render.kit import decor
from kyuuri_env.render.kit.canvas import Picture
from kyuuri_env.render.kit.characters import avatar_of
from kyuuri_env.render.kit.svg import shapes_of
from kyuuri_env.render.outcome import unfinished_note
from kyuuri_env.render.words import Words, blurb_of, character_of, rules_of, title_of

# By id. A browser gets each once, when a screen first shows it.
_drawn: dict[str, str] = {}
_USE = re.compile(r'<use href="#(p[0-9a-f]+)"')


@functools.cache
def _picture(picture: Picture) -> Markup:
    shapes, (width, height) = shapes_of(picture), picture.units
    name = f"p{hashlib.sha256(shapes.encode()).hexdigest()[:10]}"
    _drawn[name] = f'<g id="{name}">{shapes}</g>'
    return Markup(
        f'<svg viewBox="0 0 {width} {height}" aria-hidden="true"><use href="#{name}"/></svg>'
    )


def pictures_in(html: str) -> dict[str, str]:
    return {name: _drawn[name] for name in _USE.findall(html)}


@functools.lru_cache(maxsize=4096)
def _part(template: str, macro: str, *given: Hashable, **named: Hashable) -> Markup:
    """A macro's output, remembered. Most of a screen is as on the one before."""
    return Markup(getattr(TEMPLATES.get_template(template).module, macro)(*given, **named))


def _request(kind: str, **values: object) -> str:
    """The message that a control sends."""
    return encode({"type": kind, **values})


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals.update(
    picture=_picture,
    part=_part,
    card=functools.partial(_part, "parts.html", "card"),
    bar=functools.partial(_part, "parts.html", "bar"),
    request=_request,
    avatar_of=avatar_of,
    blurb_of=blurb_of,
    character_of=character_of,
    rules_of=rules_of,
    title_of=title_of,
    unfinished_note=unfinished_note,
    CUCUMBER=decor.CUCUMBER,
    MAX_NAME=MAX_NAME,
    MAX_PASSWORD=MAX_PASSWORD,
)
TEMPLATES.filters["lookup"] = lambda key, mapping: mapping[key]


def render(template: str, say: Words, **values: object) -> str:
    return TEMPLATES.get_template(template).render(say=say, **values)
