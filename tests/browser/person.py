"""Uses the site as a person does: by the words on its links, fields and buttons."""

from playwright.sync_api import expect

from evalsite.scoring.files.sources import Source
from tests.processes.service import PASSWORD

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


class Person:
    def __init__(self, context):
        self.page, self.faults = context.new_page(), []
        self.main = self.page.locator("main")
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._note_blocked)

    def _note_blocked(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def sign_up(self, name, start="/"):
        self.page.goto(start)
        self.page.get_by_role("link", name="Sign up").first.click()
        self.fill({"Username": name, "Password": PASSWORD, "Password (again)": PASSWORD}, exact=True)
        self.press("Sign Up")
        return self.sees("Successfully signed in")

    def sign_in(self, name):
        self.page.goto("/accounts/login/")
        self.fill({"Username": name, "Password": PASSWORD}, exact=True)
        self.press("Sign In")
        return self.sees("Successfully signed in")

    def follow(self, *names):
        for name in names:
            self.main.get_by_role("link", name=name, exact=True).first.click()
        return self

    def press(self, name):
        self.main.get_by_role("button", name=name, exact=True).first.click()
        return self

    def fill(self, fields, exact=False):
        """Text is typed, True ticks, a `Source` is chosen as a file, and a list picks from a menu."""
        for label, value in fields.items():
            field = self.main.get_by_label(label, exact=exact)
            if isinstance(value, Source):
                field.set_input_files({"name": value.name, "mimeType": "text/plain", "buffer": value.data})
            elif isinstance(value, list):
                field.select_option(value)
            elif value is True:
                field.check()
            else:
                field.fill(value)
        return self

    def sees(self, text):
        expect(self.main).to_contain_text(text)
        return self

    def sees_rows(self, names):
        expect(self.main.locator(".board tbody .name > span:first-child")).to_have_text(names)
        return self

    def download(self, link):
        with self.page.expect_download() as started:
            link.click()
        return started.value.path().read_bytes()
