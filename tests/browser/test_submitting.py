"""From a participant's file to the leaderboard, with and without scripts."""

import os

from playwright.sync_api import expect

from evalsite.scoring.files.sources import Source
from tests import shared_data
from tests.processes.service import PASSWORD
from tests.tasks.builders import gold_file, system_file

# In the order of the F1 in the corpus's expected.json.
WNUT_RANKING = ["uh_ritual", "spinningbytes", "sjtu_adapt", "arcada", "flytxt", "mic-cis", "drexel_cci"]
DROP = """text => {
    const files = new DataTransfer();
    files.items.add(new File([text], "dropped.conll"));
    const zone = document.querySelector(".drop");
    zone.dispatchEvent(new DragEvent("drop", {bubbles: true, dataTransfer: files}));
}"""
ADD_COLUMNS = """(table, titles) => {
    for (const title of titles) for (const row of table.querySelectorAll("tr")) {
        const cell = row.appendChild(row.lastElementChild.cloneNode(true));
        if (cell.tagName === "TH") cell.textContent = title;
    }
}"""


def synthetic_task(service, slug, folder):
    (folder / "gold.conll").write_bytes(gold_file().data)
    token = service.create_user(f"{slug}-organiser", "--organiser")
    service.create_task(token, slug=slug, technology="ner", gold=folder / "gold.conll")


def test_the_wnut17_submissions_reach_a_leaderboard_that_updates_by_itself(person, embedded_service):
    gold, files = shared_data.gold_file("ner-wnut17"), shared_data.system_files("ner-wnut17")
    token = embedded_service.create_user("wnut-host", "--organiser")
    embedded_service.create_task(token, slug="wnut-pages", technology="ner", gold=gold)
    reader = person()
    reader.page.goto("/tasks/wnut-pages/leaderboard/")
    reader.sees("No scores yet").page.evaluate("window.neverReloaded = true")

    for path in files:
        member = person().sign_up(f"page-{path.stem}", "/tasks/wnut-pages/")
        member.follow("Submit a file").fill({"System output": Source(path.name, path.read_bytes())})
        member.press("Submit").sees("95% interval").page.close()
        if path == files[0]:
            reader.main.get_by_role("link", name="How to read this").focus()

    reader.sees_rows([f"page-{name}" for name in WNUT_RANKING]).sees("page-uh_ritual leads with 41.86 F1")
    for cell in (".score a", ".bar circle", ".flag .badge"):
        expect(reader.main.locator(f"tbody {cell}")).to_have_count(7)
    expect(reader.main.get_by_role("link", name="How to read this")).to_be_focused()
    assert reader.page.evaluate("window.neverReloaded")
    reader.main.locator("tbody .score a").first.click()
    reader.sees("Where this interval comes from")


def test_a_dropped_file_stays_chosen_after_its_format_check(person, embedded_service, tmp_path):
    synthetic_task(embedded_service, "dropping", tmp_path)
    member = person().sign_up("dropper", "/tasks/dropping/").follow("Submit a file").sees("or drop it here")
    member.page.wait_for_load_state()
    member.page.evaluate(DROP, system_file().data.decode())
    member.press("Only check the format").sees("The format is right")

    member.page.context.set_offline(True)
    member.press("Submit").sees("The upload did not get through")
    member.page.context.set_offline(False)
    member.press("Submit").sees("dropped.conll").sees("95% interval")


def test_a_file_that_is_mended_after_its_check_is_asked_for_again(person, embedded_service, tmp_path):
    synthetic_task(embedded_service, "mending", tmp_path)
    mine = tmp_path / "mine.conll"
    mine.write_text("broken")
    os.utime(mine, (0, 1_000_000))
    member = person().sign_up("mender", "/tasks/mending/").follow("Submit a file")
    member.page.wait_for_load_state()
    field = member.main.get_by_label("System output")
    field.set_input_files(mine)
    member.press("Only check the format").sees("This file would be refused")

    mine.write_bytes(system_file().data)
    member.press("Submit").sees("mine.conll changed after you chose it")
    field.set_input_files(mine)
    member.press("Only check the format").sees("The format is right")
    field.set_input_files(tmp_path / "gold.conll")
    expect(member.main).not_to_contain_text("The format is right")
    field.set_input_files(mine)
    member.press("Submit").sees("95% interval")
    # A button that asks first still works once the result has arrived by itself.
    member.press("Mark contrastive").sees("its only entries here are contrastive")


def test_the_form_works_again_when_back_restores_it(person, embedded_service, tmp_path):
    synthetic_task(embedded_service, "returning", tmp_path)
    member = person().sign_up("returner", "/tasks/returning/").follow("Submit a file")
    member.page.wait_for_load_state()
    # This browser keeps no pages for Back. An empty answer leaves the form as one that does would keep it.
    member.page.route("**/submissions/*/", lambda route: route.fulfill(status=204))
    with member.page.expect_response("**/submissions/*/"):
        member.fill({"System output": system_file()}).press("Submit")
    member.page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(member.main.get_by_role("button", name="Submit", exact=True)).to_be_enabled()
    expect(member.main).not_to_contain_text("Reading it")


def test_a_wide_leaderboard_stays_readable_at_each_width(person, embedded_service, tmp_path):
    synthetic_task(embedded_service, "wide", tmp_path)
    member = person().sign_up("widener", "/tasks/wide/")
    reader = person(viewport={"width": 380, "height": 800})

    def submit(name, seed):
        member.page.goto("/tasks/wide/submit/")
        member.fill({"System output": system_file(seed=seed, name=f"{name}.conll")}).press("Submit")
        member.sees("95% interval")

    submit("first", 0)
    reader.page.goto("/tasks/wide/leaderboard/?sort=recall")
    reader.page.wait_for_load_state()
    rank = reader.main.locator("thead .rank")
    # A longer title, and below more columns, as other technologies have.
    rank.locator("small").evaluate("words => words.textContent = 'by Macro-averaged F1'")
    assert rank.evaluate("cell => cell.scrollWidth <= cell.clientWidth")

    reader.page.set_viewport_size({"width": 1150, "height": 800})
    table = reader.main.locator("#board")
    table.evaluate(ADD_COLUMNS, ["Accuracy", "Macro precision", "Macro recall", "Weighted F1", "Micro F1"])
    assert table.evaluate("table => table.scrollWidth <= table.clientWidth")

    reader.page.set_viewport_size({"width": 740, "height": 800})
    scrolled = table.evaluate("table => (table.scrollLeft = 1000, table.scrollLeft)")
    assert scrolled > 0
    submit("second", 1)
    reader.sees("second")
    assert table.evaluate("table => table.scrollLeft") > 0


def test_the_keyboard_is_enough_without_scripts(person, embedded_service, tmp_path):
    synthetic_task(embedded_service, "plain", tmp_path)
    (tmp_path / "mine.conll").write_bytes(system_file().data)
    member = person(java_script_enabled=False)
    page = member.page

    def tab_to(selector):
        page.wait_for_selector(selector)
        for _ in range(40):
            if page.locator(selector).and_(page.locator(":focus")).count():
                return page.keyboard
            page.keyboard.press("Tab")
        raise AssertionError(f"The keyboard does not reach {selector}.")

    page.goto("/tasks/plain/")
    tab_to("main a:text('Create an account')").press("Enter")
    for name, text in (("username", "typist"), ("password1", PASSWORD), ("password2", PASSWORD)):
        tab_to(f"[name={name}]").type(text)
    page.keyboard.press("Enter")
    tab_to("main a:text('Submit a file')").press("Enter")
    with page.expect_file_chooser() as chooser:
        tab_to("[type=file]").press("Space")
    chooser.value.set_files(tmp_path / "mine.conll")
    tab_to("main button:text-is('Submit')").press("Enter")
    member.sees("95% interval")
    tab_to("main a:text('See the leaderboard')").press("Enter")
    member.sees_rows(["typist"])
