"""Reading a console page as its user does."""

import html
import re


def words(response, status=200):
    assert response.status_code == status, response.text
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text) is not None


def button(response, label):
    return re.search(rf'name="button" value="([^"]+)"[^>]*>{label}<', response.text)[1]


def link(response, label):
    found = re.search(rf'href="([^"#]+)[^"]*">{label}<', response.text)
    return found and html.unescape(found[1])
