"""What the bars of a design's picture say."""

import numpy as np
from PIL import ImageColor

from design_envs.condo.sources import edmonton
from design_envs.condo.views import design_picture
from design_envs.core.canvas import ACCENT, FAINT


def bar(options, metric):
    """The shares of a bar that are filled, and empty."""
    catalogue = edmonton()
    chosen = [option and catalogue.options.index(option) for option in options]
    pixels = np.asarray(design_picture(catalogue, chosen, ""), int)[
        280 + 24 * catalogue.metrics.index(metric), 453:617
    ]
    return [(abs(pixels - ImageColor.getrgb(colour)).max(axis=1) < 8).mean() for colour in (ACCENT, FAINT)]


def test_an_unfinished_design_is_judged_on_what_it_has_chosen():
    heating = ["Natural_Gas", "Hot_Water"]
    assert max(bar(heating, "warming")) < 0.2  # no option emits anything, so there is no bar
    assert bar([*heating, "Wood_Frame"], "warming") == [1, 0]
    assert bar([None, None, "Wood_Frame"], "cost") == [1, 0]
    assert bar([*heating, "Concrete"], "warming") == [0, 1]
