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
        columns = ["DryBulb", "GHI", "DNI", "DHI", "Wspd", "DewPoint", "OpqCld"]
        records = table[columns].to_numpy(float) / [10, 1, 1, 1, 10, 10, 1]
    else:
        table, place = pvlib.iotools.read_tmy3(path, map_variables=True)
        columns = ["temp_air", "ghi", "dni", "dhi", "wind_speed", "temp_dew", "OpqCld (tenths)"]
        records = table[columns].to_numpy(float)
    station = Station(name, place["latitude"], place["longitude"], place["TZ"], elevation=place["altitude"])
    return climate_of(station, np.insert(records.T, 4, np.nan, axis=0))  # they hold no infrared


if __name__ == "__main__":
    for climate in map(from_source, BUILT_IN):
        fields = climate._replace(
            sun=climate.sun.round(5), infrared=np.asarray(climate.infrared).round()
        )._asdict()
        arrays = {key: value for key, value in fields.items() if key not in ("name", "filled", "notes")}
        np.savez_compressed(DATA / f"{climate.name}-v1.npz", **arrays)
