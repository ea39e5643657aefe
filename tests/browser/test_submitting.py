"""From a participant's file to the leaderboard, with and without scripts."""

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
