"""Figures printed by BuHamdan and co-authors, with the states in the order of their Table 3."""

GAMMA = 0.4
MODELS = {"M1": "restricted", "M2": "free"}

# Table 3's last column, a line a component.
COLLECTIVE_IMPACT = (
    1.00,
    0.44, 0.20, 0.15, 0.09, 0.05, 0.04, 0.04,
    0.04, -0.26,
    0.12, 0.31, 0.01, -0.01,
    0.24, 0.17, 0.11, 0.05, 0.05, 0.06, 0.06, 0.04, 0.06, 0.01, 0.07, 0.06,
    0.25, 0.09, 0.24, 0.08, 0.06, 0.04, 0.02, 0.03, -0.02,
)  # fmt: skip

# Table 4: each state's action at a discount of 0.4. Only Q-learning differs between the two models.
_DISCOUNTED = "F  F F W W W W W  F W  F F W W  F F F F F F F F F F F F  E E E E E W W W W"
_COLUMNS = {
    "FHBI": ["F  F W W W W W W  F W  F F W W  F F F F F F F F F F F F  E E E E E E W E W"] * 2,
    "PI": [_DISCOUNTED] * 2,
    "MPI": [_DISCOUNTED] * 2,
    "Q-learning": [
        "F  F B F W F W W  F F  F F F W  F F F F W F F F F F F F  E E E E W W W W B",
        "F  F F W W W W W  F B1  F F F F  F F F F F F F F F F F F  E E E E E E W W B1",
    ],
    "RVI": ["F  F F F F F F F  F F  F F F F  F F F F F F F F F F F F  E W W W W W W W W"] * 2,
    "VI": [_DISCOUNTED] * 2,
    "GSVI": [_DISCOUNTED] * 2,
}
POLICIES = {
    model: {solver: columns[place].split() for solver, columns in _COLUMNS.items()}
    for place, model in enumerate(MODELS)
}
