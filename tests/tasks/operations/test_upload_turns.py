import threading
from concurrent.futures import ThreadPoolExecutor

from django.utils import timezone

from tasks.operations.requests.upload_turns import arrived_at, take_turns
from tests.processes.running import wait_for


def test_waiting_submissions_keep_their_time_of_arrival_and_hold_up_no_reader(rf):
    release, served = threading.Event(), []

    def view(request):
        served.append(request.method)
        if request.method == "POST":
            release.wait(60)
        return arrived_at(request)

    respond = take_turns(view)
    requests = [rf.post("/api/v1/tasks/demo/submissions/", {"name": "x"}) for _ in range(5)]
    with ThreadPoolExecutor(5) as pool:
        times = pool.map(respond, requests)
        wait_for(
            lambda: len(served) >= 2 and all("evalsite.arrived_at" in r.META for r in requests), "arrivals"
        )
        respond(rf.get("/"))
        assert served == ["POST", "POST", "GET"]
        deadline = timezone.now()
        release.set()
        assert max(times) <= deadline
