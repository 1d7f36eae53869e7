"""The 95% intervals of win shares, and of their differences."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from kyuuri_env.core.types import Doubles

# Of one imagined deal, so that a few deals that happen to agree claim no certainty.
IMAGINED_VARIANCE = 0.25


def as_share(estimate: float) -> float:
    """An adjustment for luck, or Student's interval, can reach past what any true share is."""
    return float(np.clip(estimate, 0, 1))


def share_interval(deal_means: ArrayLike, series: int = 1) -> tuple[float, float]:
    """Bounds on the true mean of independent values between 0 and 1.

    This is Wilson's interval, for as many coin flips as would have the variance that the values
    show. One imagined value of the greatest possible variance is added, so that a few values that
    happen to agree claim no certainty. Where each value is the mean of a series, so is that one.
    """
    values = np.asarray(deal_means, np.float64)
    count, mean = len(values), as_share(values.mean())
    if count < 2:
        return 0.0, 1.0
    coin_variance = mean * (1 - mean)
    variance = (((values - mean) ** 2).sum() + coin_variance / series) / count
    flips = count * coin_variance / variance if coin_variance > 1e-12 else count
    pull = stdtrit(count - 1, 0.975) ** 2 / flips
    centre = (mean + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * coin_variance + pull**2 / 4) / (1 + pull)
    return float(np.clip(centre - reach, 0, mean)), float(np.clip(centre + reach, mean, 1))


def mean_interval(
    entry: Doubles, less: Doubles | None = None, imagined_variance: float = IMAGINED_VARIANCE
) -> tuple[float, float]:
    """Student's interval for the mean of a `[training seeds, deals]` table, or for a difference.

    Both the seeds and the deals count as random samples. Two tables share their deals, but not
    their seeds. The degrees of freedom are Welch's.
    """
    tables, deals = [entry] if less is None else [entry, -less], entry.shape[1]
    by_deal = np.sum([table.mean(axis=0) for table in tables], axis=0)
    mean = float(by_deal.mean())
    if deals < 2:
        return mean - 1, mean + 1
    between_deals, parts = by_deal.var(ddof=1), []
    for table in (each for each in tables if len(each) > 1):
        seeds, by_seed = len(table), table.mean(axis=1)
        parts.append((by_seed.var(ddof=1) / seeds, seeds - 1))
        # The noise of single games shows in both spreads, and must count only once.
        between_deals -= (table - by_seed[:, None]).var(axis=0, ddof=1).mean() / seeds
    parts.append(((max(between_deals, 0) + imagined_variance / deals) / deals, deals - 1))
    variance = sum(part for part, _ in parts)
    freedom = variance**2 / sum(part**2 / degrees for part, degrees in parts)
    reach = float(stdtrit(freedom, 0.975) * np.sqrt(variance))
    return mean - reach, mean + reach
