"""Self-contained HTML pages: one style sheet, one script and no request."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from gate.report.markdown import CODE_SPAN
from gate.text import code, count, percent, printable, share, span

TEMPLATES = Path(__file__).with_name("templates")


def render_page(template: str, **values: object) -> Iterator[str]:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # a template is rendered once, so folding its constants only costs time
    )
    environment.filters.update(
        message=_message, code=code, count=count, percent=percent, share=share, span=span
    )
    style, script = _asset("page.css"), _asset("diff.js") + _asset("explorer.js")
    policy = (
        f"default-src 'none'; style-src {_allow(style)}; script-src {_allow(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    return environment.get_template(template).generate(
        values, style=style, script=script, policy=Markup(policy)
    )


def _message(text: str) -> Markup:
    return Markup(CODE_SPAN.sub(r"<code>\1</code>", str(escape(printable(text)))))


def _asset(name: str) -> Markup:
    return Markup((TEMPLATES / name).read_text(encoding="utf-8"))


def _allow(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
