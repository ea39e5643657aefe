"""Small pieces that many pages share."""

from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

import nh3
from django import template
from django.conf import settings
from django.template import RequestContext
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from tasks.models import Task
from tasks.templatetags.download_links import link_downloads

register = template.Library()
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


@register.filter
def markdown(text: str, task: Task | None = None) -> SafeString:
    """An organiser's text. Its headings start at the second level, below the task's title."""
    tokens = _MARKDOWN.parse(text)
    if task:
        link_downloads(tokens, task)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    if any(token.tag == "h1" for token in headings):
        for token in headings:
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
    return mark_safe(nh3.clean(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})))


@register.filter
def inline_markdown(text: str) -> SafeString:
    return mark_safe(nh3.clean(_MARKDOWN.renderInline(text)))


@register.filter
def moment(when: datetime) -> SafeString:
    """A time in UTC, which the browser turns into the reader's."""
    when = when.astimezone(UTC)
    return format_html('<time datetime="{}">{} UTC</time>', when.isoformat(timespec="seconds"), _spell(when))


@register.filter
def deadline(when: datetime, task: Task) -> SafeString:
    """A time in the task's zone, to which the browser adds the reader's."""
    local = when.astimezone(task.zone)
    minutes_ahead = (local.utcoffset() or timedelta()) // timedelta(minutes=1)
    return format_html(
        '<time datetime="{}" data-offset="{}">{} {}</time>',
        local.isoformat(timespec="seconds"),
        minutes_ahead,
        _spell(local),
        task.time_zone,
    )


@register.simple_tag(takes_context=True)
def tab(
    context: RequestContext, label: str, name: str, *args: str, within: bool = False, query: str = ""
) -> SafeString:
    """A link that marks itself on its own page, or `within` the pages below it."""
    here = context.request.path
    address = reverse(name, args=args)
    current = here.startswith(address) if within else here == address
    mark = mark_safe(' aria-current="page"' if current else "")
    return format_html('<a href="{}"{}>{}</a>', address + query, mark, label)


@register.simple_tag(takes_context=True)
def return_query(context: RequestContext) -> str:
    """The query that brings a visitor back to this page after signing in."""
    request = context.get("request")
    if request is None:
        return ""
    target = request.GET.get("next") if request.path.startswith("/accounts/") else request.get_full_path()
    return f"?{urlencode({'next': target})}" if target else ""


@register.simple_tag
def mail_configured() -> bool:
    return settings.MAIL_CONFIGURED


def _spell(when: datetime) -> str:
    return f"{when.day} {when:%b %Y, %H:%M}"
