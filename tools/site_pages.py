"""A MkDocs hook. It adds the references, and a page for each file that the docs link to."""

import json
import posixpath
import re
from pathlib import Path

import reference_pages
from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parents[1]
_RENAMED = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "CONTRIBUTING.md": "contributing.md",
    "examples/README.md": "examples.md",
    "docs/quickstart.ipynb": "quickstart.md",
}
_LINK = re.compile(r"(?<=\]\()(?!https?:)[^)#\s]+")


def _in_site(path):
    if path in _RENAMED:
        return _RENAMED[path]
    return path.removeprefix("docs/") if path.startswith("docs/") else f"source/{path}.md"


def _notebook(text):
    parts = []
    for cell in json.loads(text)["cells"]:
        source = "".join(cell["source"])
        parts.append(f"```python\n{source}\n```" if cell["cell_type"] == "code" else source)
        for output in cell.get("outputs", ()):
            data = output.get("data", {"text/plain": output.get("text", "")})
            if "image/png" in data:
                parts.append(f'<img alt="Output" src="data:image/png;base64,{data["image/png"]}">')
            else:
                parts.append(f"```text\n{''.join(data['text/plain']).rstrip()}\n```")
    return "\n\n".join(parts)


def _page(path, linked):
    """Its Markdown. The files that it links to are added to `linked`."""
    text, suffix = (ROOT / path).read_text(encoding="utf-8"), Path(path).suffix
    if suffix not in (".md", ".ipynb"):
        return f"# `{path}`\n\n````{suffix.lstrip('.')}\n{text}````\n"

    def relinked(link):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link[0]))
        if not (ROOT / target).is_file():
            return link[0]  # MkDocs reports it.
        if _in_site(target).endswith(".md"):
            linked.append(target)
        return _in_site(target)

    return _LINK.sub(relinked, _notebook(text) if suffix == ".ipynb" else text)


def on_files(files, config):
    pages = files.documentation_pages()
    waiting, made = [*_RENAMED, *(f"docs/{each.src_uri}" for each in pages)], set()
    for each in pages:
        files.remove(each)
    for page in (reference_pages.api, reference_pages.commands):
        files.append(File.generated(config, f"{page.__name__}.md", content=page()))
    while waiting:
        if (path := waiting.pop()) not in made:
            made.add(path)
            content, uri = _page(path, waiting), _in_site(path)
            is_source = uri.startswith("source/")
            level = InclusionLevel.NOT_IN_NAV if is_source else InclusionLevel.INCLUDED
            files.append(File.generated(config, uri, content=content, inclusion=level))
    return files
