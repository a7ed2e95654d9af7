"""The sources of the built-in climates: three of NREL's typical years, which come with pvlib.

`python -m design_envs.weather.built_in` makes the shipped arrays again.
"""

from pathlib import Path

import numpy as np
import pvlib

from design_envs.weather.climate import BUILT_IN, DATA, Climate
from design_envs.weather.records import Station, climate_of

SOURCES = {"greensboro": "723170TYA.CSV", "miami": "12839.tm2", "sand-point": "703165TY.csv"}


def from_source(name: str) -> Climate:
    """A built-in climate, read from pvlib's file."""
    path = Path(pvlib.__file__).parent / "data" / SOURCES[name]
    if path.suffix == ".tm2":
        table, place = pvlib.iotools.read_tmy2(path)
        records = table[["DryBulb", "GHI", "DNI", "DHI"]].to_numpy(float) / [10, 1, 1, 1]
    else:
        table, place = pvlib.iotools.read_tmy3(path, map_variables=True)
        records = table[["temp_air", "ghi", "dni", "dhi"]].to_numpy(float)
    return climate_of(Station(name, place["latitude"], place["longitude"], place["TZ"]), records.T)


if __name__ == "__main__":
    for climate in map(from_source, BUILT_IN):
        arrays = {key: getattr(climate, key) for key in Climate._fields[1:6]}
        np.savez_compressed(DATA / f"{climate.name}-v1.npz", sun=climate.sun.round(5), **arrays)
