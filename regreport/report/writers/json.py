"""The document's data, as strict JSON."""

import json

from regreport.report.document import Document


def write(document: Document) -> str:
    return json.dumps(document.data(), ensure_ascii=False, allow_nan=False, indent=1) + "\n"
