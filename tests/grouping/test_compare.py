import subprocess
import sys

import numpy as np
import pytest

from shoptrace.grouping.commonness import bundled
from shoptrace.grouping.compare import compare
from shoptrace.grouping.reader import ShopReader
from shoptrace.grouping.weighing import weigh_shops
from shoptrace.grouping.weights import fitted
from shoptrace.records import Capture
from tests.grouping.shops import capture, kit, shop


def test_it_gives_the_similarity_that_grouping_uses():
    a, b, honest = (capture(n, kit(1), policies=1, colour=(9, 9, 200)) for n in ("aa", "bb", "cc"))
    clusters = weigh_shops(ShopReader.of([shop(a), shop(b)]), bundled().including([shop(honest)]))
    expected = fitted().blend.similarity(*clusters.between(np.array([[0, 1]])))[0]
    resemblance = compare(a, b, legitimate=[shop(honest)])
    assert 0 < expected < 1
    assert resemblance.similarity == pytest.approx(expected, rel=1e-4)
    assert sum(view.share for view in resemblance.views) == pytest.approx(expected, rel=1e-4)


def test_it_shows_what_is_shared_and_what_is_missing():
    resemblance = compare(capture("lux-bags", kit(1), policies=1), capture("top-shoes", kit(1)))
    shared = {view.view: view.shared for view in resemblance.views}
    assert all(f'src="{path}"' in kit(1) for path in shared["scripts and styles"])
    assert len(shared["scripts and styles"]) == 6
    assert shared["sentences"][0].endswith(" at *")
    assert resemblance.missing == ("privacy policy", "shipping policy", "header colours")


def test_captures_without_pages_have_nothing_in_common():
    resemblance = compare(Capture("https://a.example"), Capture("https://b.example"))
    assert (resemblance.similarity, resemblance.views) == (0, ())


def test_it_loads_no_slow_library():
    code = (
        "import sys, shoptrace.grouping.compare; print({'numba', 'scipy', 'cv2'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
