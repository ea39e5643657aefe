"""Sends a file to be saved. No browser shows it as a page, whatever its sender named it."""

import io
from typing import Any

from django.core.files import File
from django.http import FileResponse

from evalsite.scoring.files.sources import Source


def attachment(file: "Source | File[Any]") -> FileResponse:
    content = io.BytesIO(file.data) if isinstance(file, Source) else file
    response = FileResponse(
        content, as_attachment=True, filename=file.name or "", content_type="application/octet-stream"
    )
    response["Cache-Control"] = "private, no-store"
    return response
