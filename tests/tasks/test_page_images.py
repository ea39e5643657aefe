import re

from evalsite.scoring.files.sources import Source
from tests.bundles.examples import PNG
from tests.tasks.builders import make_task


def test_a_page_shows_a_download_as_an_image(db, client):
    extra = 'pages: [{title: About, text: "![A](logo.png) ![B](other.png)"}]\ndownloads: [logo.png]\n'
    make_task(extra=extra, files={"logo.png": Source("logo.png", PNG)})
    shown, missing = re.findall(r'<img src="([^"]+)" alt="[AB]"', client.get("/tasks/demo/").text)
    assert client.get(shown).getvalue() == PNG
    assert missing == "other.png"
