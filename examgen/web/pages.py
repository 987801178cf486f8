"""Renders the templates in a student's language. Whatever is not marked as markup is escaped."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from flask import g, request, url_for
from markupsafe import Markup

from examgen.document.inline import Inline
from examgen.document.markdown import heading_text
from examgen.language import _, load_language
from examgen.rendering.explanations import shown_points
from examgen.rendering.given import comment_lines, shown_typed
from examgen.rendering.html.renderer import HtmlRenderer
from examgen.web.guards import form_token


class Pages:
    def __init__(self, language: str, own_templates: Path | None) -> None:
        self.language = load_language(language)
        self.renderer = HtmlRenderer(self.language, own_templates)
        self.jinja = jinja2.Environment(
            loader=self.renderer.jinja.loader,
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.jinja.filters |= {
            "inline": self.inline,
            "points": shown_points,
            "shown_typed": lambda text, box: shown_typed(text, box.kind, box.count, self.language),
            "comment": lambda text: Markup("<br>").join(map(self.inline, comment_lines(text))),
            "heading": lambda title: self.inline(heading_text(title)),
        }
        self.jinja.globals |= {
            "_": lambda *args, **values: self.inline(_(*args, **values)),
            "language": self.language,
            "url_for": url_for,
            "form_token": form_token,
            "request": request,
            "g": g,
        }

    def inline(self, text: Inline) -> Markup:
        return Markup(self.renderer.inline(text))

    def macro(self, name: str, *arguments: object) -> str:
        """A piece of a page, which a script puts in place without a reload."""
        return str(getattr(self.jinja.get_template("html/answers.j2").module, name)(*arguments))


@cache
def pages_for(language: str, own_templates: Path | None = None) -> Pages:
    return Pages(language, own_templates)


def current_pages() -> Pages:
    pages: Pages = g.get("pages") or pages_for("en")
    return pages


def page(name: str, /, **context: Any) -> str:
    return current_pages().jinja.get_template(f"html/{name}.j2").render(context)


def stylesheet() -> str:
    jinja = current_pages().jinja
    return "\n".join(jinja.get_template(f"html/{name}.css").render() for name in ("blocks", "site"))
