"""A synthetic bundle of each kind, whose scoring programs read two files of answers."""

import base64
import io
import random
import zipfile

# One grey pixel.
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
)
SIZES = {"en": 200, "de": 150}
_ACCURACIES = """
import csv, json, os, sys

def accuracy(root, language):
    gold = dict(csv.reader(open(os.path.join(root, "ref", f"gold_{language}.csv"))))
    system = dict(csv.reader(open(os.path.join(root, "res", f"pred_{language}.csv"))))
    del gold["id"]
    return sum(system[key] == label for key, label in gold.items()) / len(gold)
"""
CODABENCH_PROGRAM = (
    _ACCURACIES
    + """
scores = {"Acc_EN": accuracy("/app/input", "en"), "acc_de": accuracy("/app/input", "de"), "duration": 1}
scores["error"] = 1 - scores["Acc_EN"]
json.dump(scores, open(os.path.join("/app/", "output", "scores.json"), "w"))
"""
)
CODALAB_PROGRAM = (
    _ACCURACIES
    + """
with open(os.path.join(sys.argv[2], "scores.txt"), "w") as file:
    print(f"Acc_EN:{accuracy(sys.argv[1], 'en')}\\nacc_de: {accuracy(sys.argv[1], 'de')}", file=file)
"""
)
CODABENCH = """
version: 2
title: "Moods: 2 languages"
description: Tell joy from anger.
image: logo.png
terms: pages/terms.md
registration_auto_approve: True
docker_image: example/image:1
pages:
  - {title: Overview, file: pages/overview.html}
  - {title: Data, file: pages/data.md}
tasks:
  - {index: 0, name: Dev, reference_data: dev/reference/, scoring_program: program, ingestion_program: ingest}
  - {index: 1, name: Test, reference_data: test.zip, scoring_program: program/}
phases:
  - index: 1
    name: Final
    start: 2098-01-01 00:00:00
    max_submissions: 3
    hide_output: True
    public_data: texts.zip
    tasks: [1]
  - index: 0
    name: Development
    description: Tune your systems.
    start: 2-1-2020
    end: 2098-01-01
    max_submissions_per_day: 5
    execution_time_limit: 300
    starting_kit: kit
    tasks: [0]
leaderboards:
  - title: Results
    key: main
    columns:
      - {title: German, key: acc_de, index: 2, sorting: desc}
      - {title: Average, key: average, index: 0, computation: avg, computation_indexes: [1, 2]}
      - {title: English, key: Acc_EN, index: 1, sorting: desc}
      - {title: Error, key: error, index: 3, sorting: asc}
      - {title: Time, key: duration, index: 4, hidden: True}
"""
CODALAB = """
title: Moods
description: Tell joy from anger.
image: logo.png
has_registration: False
html: {overview: pages/overview.html, terms: pages/terms.md}
phases:
  1: {phasenumber: 1, label: Practice, start_date: 2020-02-01, max_submissions: 50,
      scoring_program: program.zip, reference_data: dev.zip}
  2: {phasenumber: 2, label: Evaluation, start_date: 2098-01-01,
      scoring_program: program.zip, reference_data: test.zip}
leaderboard:
  leaderboards:
    Results: &RESULTS {label: Results, rank: 1}
  columns:
    acc_de: {leaderboard: *RESULTS, label: German, rank: 2}
    Acc_EN: {leaderboard: *RESULTS, label: English, rank: 1, sort: desc}
    ranks: {leaderboard: *RESULTS, label: Rank, rank: 3, computed: {operation: Avg, fields: "acc_de, Acc_EN"}}
"""
_PAGES = {
    "logo.png": PNG,
    "pages/figure one.png": PNG + b"\0",
    "pages/terms.md": "Be *fair*.",
    "pages/overview.html": '<h1>Moods</h1><script>alert(1)</script><p>See <b>this</b>: <img alt="A figure" '
    'src="figure%20one.png"></p><table><tr><td>a</td><td>b</td></tr><tr><td>1</td><td>2</td></tr></table>',
    "pages/data.md": "Two `csv` files.\n\n![Gold](../test.zip)\n",
}


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def reference(phase="dev"):
    return {f"gold_{language}.csv": _table(phase, language, range(size)) for language, size in SIZES.items()}


def submission(wrong=7):
    """In reverse order, and wrong on the rows whose number `wrong` divides."""
    rows = {language: reversed(range(size)) for language, size in SIZES.items()}
    return zipped(
        {f"pred_{language}.csv": _table("dev", language, rows[language], wrong) for language in rows}
    )


def codabench_bundle(manifest=CODABENCH):
    files = {f"dev/reference/{name}": data for name, data in reference().items()}
    files["program/metadata.yaml"] = "command: python3 /app/program/scoring.py"
    files["program/scoring.py"] = CODABENCH_PROGRAM
    files["kit/README.md"] = "Start here."
    files["texts.zip"] = zipped({"texts.txt": "The test texts."})
    return zipped({"competition.yaml": manifest, "test.zip": zipped(reference("test")), **files, **_PAGES})


def codalab_bundle(manifest=CODALAB):
    """Packed with its folder, as people often do."""
    program = {
        "metadata": "command: python3 $program/evaluate.py $input $output",
        "evaluate.py": CODALAB_PROGRAM,
    }
    files = {f"{phase}.zip": zipped(reference(phase)) for phase in ("dev", "test")}
    files |= {"competition.yaml": manifest, "program.zip": zipped(program), **_PAGES}
    return zipped({f"moods/{name}": data for name, data in files.items()})


def _table(phase, language, numbers, wrong=None):
    rows = ["id,label\n"]
    for number in numbers:
        label = random.Random(f"{phase}{language}{number}").choice(["joy", "anger"])
        rows.append(f"{phase}-{language}{number},{'none' if wrong and number % wrong == 0 else label}\n")
    return "".join(rows)
