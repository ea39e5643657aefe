"""Reads and fills in pages as a browser without scripts does."""

import html
import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils.html import strip_tags

from tasks.services.people.accounts import create_token
from tests.tasks.builders import make_user


def client_of(name, **roles):
    client = Client()
    client.force_login(make_user(name, **roles))
    return client


def bearer(name):
    """The headers with which this user calls the API."""
    return {"Authorization": f"Bearer {create_token(make_user(name), 'test')[1]}"}


def words(response):
    """The text of a page, on one line."""
    spaced = re.sub(r"</?(small|td|th|dt|dd|a|li)\b", r" \g<0>", response.text)
    return " ".join(html.unescape(strip_tags(spaced)).split())


def upload(source):
    return SimpleUploadedFile(source.name, source.data)


def post(client, address, **fields):
    """The text of the page that a form ends on."""
    return words(client.post(address, fields, follow=True))


def row_names(response):
    return [
        html.unescape(name)
        for name in re.findall(r'<th scope="row" class="name"><span>(.*?)<', response.text)
    ]


def poll_address(response):
    return html.unescape(re.search(r'hx-get="([^"]+)"', response.text)[1])


def poll(client, address):
    return client.get(address, headers={"HX-Request": "true"})
