"""The operator's page on a phone."""


def test_an_update_of_the_queue_does_not_scroll_its_table_back(person, embedded_service):
    embedded_service.create_user("queue-watcher", "--operator")
    page = person(viewport={"width": 380, "height": 800}).sign_in("queue-watcher").page
    page.goto("/operator/")
    table = page.query_selector("#queues")
    assert table.evaluate("table => (table.scrollLeft = 100, table.scrollLeft)") == 100
    table.wait_for_element_state("hidden")
    assert page.locator("#queues").evaluate("table => table.scrollLeft") == 100
