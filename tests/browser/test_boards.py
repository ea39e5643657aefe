from evalsite.scoring.files.sources import Source

TABLE = Source(
    "paper.csv", b"System,Newswire,Tweets,Forums\nBERT,92.8,48.2,\nCRF,89.1,41.9,71.5\nbert-base,,,79.5\n"
)


def test_from_a_papers_table_to_a_league_with_a_joined_system(person):
    owner = person().sign_up("researcher")
    owner.page.goto("/boards/")
    owner.fill({"Title": "Entities"})
    owner.main.get_by_role("button").first.click()
    owner.follow("Add a table").fill({"Table": TABLE, "Technology": ["ner"]}).press("Add the scores")
    owner.sees("What would help most")
    owner.follow("79.50").fill({"The same system as": ["BERT"]})
    owner.press("Save").sees("Of 3 shared corpora, BERT is ahead on 3")
