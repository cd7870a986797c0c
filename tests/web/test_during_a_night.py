"""An analyst works on while a real night visits, links and clusters."""

import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import cycle

import shoptrace
from shoptrace.demo.server import WebServer
from shoptrace.settings import Settings
from shoptrace.workspace.decisions import in_force
from tests.builders import NO_CART, filled, programs_of, shop
from tests.test_pipeline import serving

KNOWN = [f"known{n}.example" for n in range(4)]
NEW = ["new0.example", "new1.example"]


def test_decisions_and_downloads_hold_throughout_a_night(serve, tmp_path):
    is_visiting, may_answer = threading.Event(), threading.Event()

    def held(request):
        is_visiting.set()
        may_answer.wait(300)
        return serving(request.host.removeprefix("www."))(request)

    def run_night():
        with shoptrace.Workspace(tmp_path) as own:
            own.settings = Settings(
                network=web.network, capture=NO_CART, lookups={"enabled": False}
            )
            return shoptrace.run_night(own, urls=NEW)

    def post(path, **form):
        return client.post(f"/api/{path}", data=form).raise_for_status()

    def work(verdict):
        post("decisions", kind=verdict, shop=KNOWN[1])
        blocked = post("downloads", format="blocklist").text
        assert [name for name in KNOWN + NEW if name in blocked] == KNOWN[: 1 + (verdict == "fake")]
        pack = post("downloads", format="pack").content
        assert zipfile.ZipFile(io.BytesIO(pack)).testzip() is None
        client.get("/").raise_for_status()
        return pack

    with (
        WebServer(dict.fromkeys(KNOWN + NEW, held)) as web,
        filled(tmp_path, [shop(name, "one") for name in KNOWN]) as workspace,
        ThreadPoolExecutor(1) as pool,
    ):
        client = serve(tmp_path)
        post("decisions", kind="fake", shop=KNOWN[0])
        night = pool.submit(run_night)
        try:
            assert is_visiting.wait(300)
            assert "is running" in client.get("/").text
            assert client.post("/api/cluster").status_code == 409
            post("decisions", kind="remove", shop=KNOWN[3])
            packs = [work("fake")]
        finally:
            may_answer.set()
        for verdict in cycle(("legitimate", "fake")):
            packs.append(work(verdict))
            if verdict == "fake" and wait([night], timeout=0.2).done:
                break

        assert night.result().problems == ()
        assert programs_of(workspace) == {frozenset(KNOWN[:3] + NEW)}
        decided = {one.shops[0]: one.kind for one in in_force(workspace.db)}
        assert decided == {KNOWN[0]: "fake", KNOWN[1]: "fake", KNOWN[3]: "remove"}
        for pack in (packs[0], packs[-1]):
            checked = client.post("/api/packs/verify", files={"file": ("pack.zip", pack)})
            assert checked.json()["faults"] == []
