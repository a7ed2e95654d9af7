"""Read EnergyPlus weather files, also after a spreadsheet has saved them."""

import csv
import datetime
import io
import math
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from design_envs._support.files import read_bytes
from design_envs.core.arrays import Floats
from design_envs.weather.climate import HOURS, Climate
from design_envs.weather.records import Station, climate_of

MAX_BYTES = 200_000_000
# The fields of `QUANTITIES` and `OPTIONAL`, and their possible values. The format's codes for a missing value
# (99.9 for a temperature, 9999 or 999999 for radiation, 999 for wind, 99 for cloud) lie outside them.
FIELDS = (6, 13, 14, 15, 12, 21, 7, 23)
LAST_NEEDED = 15
LEAST, MOST = np.array([-90, 0, 0, 0, 40, 0, -90, 0]), np.array([70, 1600, 1600, 1600, 700, 40, 70, 10])
LOWEST, HIGHEST = -500, 9000  # elevations
_PVGIS_OFFSET = re.compile(r"Irradiance Time Offset \(h\): *(-?\d+(?:[.,]\d+)?)", re.IGNORECASE)
_LONGEST_HEADER = 20_000
_NEW_YEAR = datetime.date(2001, 1, 1)

Rows = Iterator[tuple[str, list[str]]]


def read_epw(path: Path) -> Climate:
    """The year in an EPW file. 29 February is left out, and several records in an hour are averaged."""
    data = read_bytes(path, MAX_BYTES, "a weather file")
    # Only keywords and numbers are read, so the encoding of the header's names and comments does not matter.
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace").read()
    location = re.search(r'^[ \t"]*LOCATION[ "]*([,;\t])', text, re.IGNORECASE | re.MULTILINE)
    if location is None:
        raise ValueError(f"{path} is not an EPW file: it has no LOCATION line (unpack a .zip first)")
    rows = _rows(path, text, location[1])
    station = _station(path.name, *next(row for row in rows if row[1][0].upper() == "LOCATION"))
    if offset := _PVGIS_OFFSET.search(text, 0, _LONGEST_HEADER):
        # PVGIS counts its offset from the end of a row's hour. Its manual calls that hour local time, and
        # also says that the rows equal those of its CSV files, which are in UTC. Real files are in UTC.
        shift = _number(offset[1]) + 0.5
        station = station._replace(declared_shifts=(shift + station.time_zone, shift))
    return climate_of(station, _records(path, rows))


def _rows(path: Path, text: str, separator: str) -> Rows:
    # A line at a time, since comments in the header do not always close their quotes.
    for number, line in enumerate(text.split("\n"), 1):
        cells = [cell.strip() for cell in next(csv.reader([line[:10_000]], delimiter=separator), [])]
        if any(cells):
            yield f"{path}, line {number}", cells


def _number(cell: str) -> float:
    return float(cell.replace(",", "."))


def _optional(cell: str) -> float:
    try:
        return _number(cell)
    except ValueError:
        return math.nan


def _station(name: str, where: str, cells: list[str]) -> Station:
    """The place starts at the seventh field, or later if a comma in the city's name made more fields."""
    for start in range(6, len(cells) - 2):
        try:
            latitude, longitude, time_zone = map(_number, cells[start : start + 3])
        except ValueError:
            continue
        if abs(latitude) <= 90 and abs(longitude) <= 180 and -12 <= time_zone <= 14:
            elevation = _optional("".join(cells[start + 3 : start + 4]))
            elevation = elevation if LOWEST <= elevation <= HIGHEST else 0.0
            return Station(name, latitude, longitude, time_zone, elevation=elevation)
    raise ValueError(f"{where} must give a latitude, a longitude and a time zone from its seventh field")


def _records(path: Path, rows: Rows) -> Floats:
    hours: list[int] = []
    readings = []
    for where, cells in rows:
        if not hours and not cells[0][:1].isdigit():
            continue  # the header
        if len(cells) <= LAST_NEEDED:
            raise ValueError(f"{where} has {len(cells)} fields, too few for an hour of weather")
        try:
            month, day, hour = (int(_number(cell)) for cell in cells[1:4])
            if (month, day) != (2, 29):
                if not 1 <= hour <= 24:
                    raise ValueError(f"hours run from 1 to 24, not {hour}")
                hours.append(24 * (_NEW_YEAR.replace(month=month, day=day) - _NEW_YEAR).days + hour - 1)
                needed = [_number(cells[field]) if cells[field] else math.nan for field in FIELDS[:4]]
                readings.append(
                    needed
                    + [_optional(cells[field]) if field < len(cells) else math.nan for field in FIELDS[4:]]
                )
        except (ValueError, OverflowError) as error:
            raise ValueError(f"{where} is not an hour of weather: {error}") from None

    counts = np.bincount(np.array(hours, np.int64), minlength=HOURS)
    if counts.min() != counts.max() or not hours:
        odd = int(np.argmax(counts != max(np.median(counts), 1)))
        day_name = f"{_NEW_YEAR + datetime.timedelta(odd // 24):%d %B}".lstrip("0")
        raise ValueError(
            f"{path} is not one whole year: it has {counts[odd]} rows for hour {odd % 24 + 1} of {day_name}"
        )
    values = np.array(readings)[np.argsort(hours, kind="stable")]
    values[(values < LEAST) | (values > MOST)] = np.nan
    records: Floats = values.reshape(HOURS, -1, len(FIELDS)).mean(axis=1).T
    return records
