"""The 95% interval of a win share."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


def share_interval(deal_means: ArrayLike) -> tuple[float, float]:
    """Bounds on the true mean of independent values between 0 and 1.

    This is Wilson's interval, for as many coin flips as would have the variance that the values
    show. One imagined value of the greatest possible variance is added, so that a few values that
    happen to agree claim no certainty.
    """
    values = np.asarray(deal_means, np.float64)
    count, mean = len(values), float(np.clip(values.mean(), 0, 1))
    if count < 2:
        return 0.0, 1.0
    coin_variance = mean * (1 - mean)
    variance = (((values - mean) ** 2).sum() + coin_variance) / count
    flips = count * coin_variance / variance if coin_variance > 1e-12 else count
    pull = stdtrit(count - 1, 0.975) ** 2 / flips
    centre = (mean + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * coin_variance + pull**2 / 4) / (1 + pull)
    return float(np.clip(centre - reach, 0, mean)), float(np.clip(centre + reach, mean, 1))
