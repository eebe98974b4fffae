"""Made-up series, as files."""

import numpy as np


def write_sales(path):
    """Monthly, with a yearly season that grows with the level."""
    steps = np.arange(144)
    noise = np.random.default_rng(0).normal(0, 0.02, len(steps))
    sales = 100 * np.exp(0.01 * steps + 0.2 * np.sin(2 * np.pi * steps / 12) + noise)
    lines = [f"{month},{value:.1f}" for month, value in zip(np.datetime64("2010-01") + steps, sales, strict=True)]
    path.write_text("\n".join(["Month,Sales", *lines]) + "\n")
    return path


def write_demand(path, outdoor_name="Outdoor"):
    """Daily, with a weekly season. It falls by 4 for each degree outdoors."""
    random = np.random.default_rng(0)
    steps = np.arange(100)
    outdoor = 15 + 7 * np.sin(steps / 9) + random.normal(0, 2, len(steps))
    demand = 200 - 4 * outdoor + 25 * (steps % 7 < 2) + random.normal(0, 1, len(steps))
    days = np.datetime64("2021-01-01") + steps
    lines = [f"{day},{a:.1f},{b:.1f}" for day, a, b in zip(days, outdoor, demand, strict=True)]
    path.write_text("\n".join([f"Date,{outdoor_name},Demand", *lines]) + "\n")
    return path


def write_stores(path):
    """A long table of two stores, of which B sells ten times as much."""
    random = np.random.default_rng(0)
    lines = [
        f"{np.datetime64('2021-01-01') + day},{store},{size * (1 + 0.3 * (day % 7 < 2) + random.normal(0, 0.02)):.1f}"
        for day in range(70)
        for store, size in (("A", 100), ("B", 1000))
    ]
    path.write_text("\n".join(["Date,Store,Sales", *lines]) + "\n")
    return path
