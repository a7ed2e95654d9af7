"""Run a room of ours in EnergyPlus."""

import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from design_benchmarks.simulators.energyplus_input import AIR, COOLING, HEATING, model_text, weather_text
from design_envs._support.extras import require
from design_envs.core import checks
from design_envs.heat import Constructions, Loads, Site, Use
from design_envs.heat.simulation import CONSTRUCTIONS, OFFICE
from design_envs.heat.zone import FLOOR, SOFFIT, Zone
from design_envs.light import Shoebox
from design_envs.weather import Weather
from design_envs.weather.climate import HOURS

MODEL, WEATHER = "room.idf", "weather.epw"
# In a process of its own, since EnergyPlus keeps memory after each run, and may abort on a bad model.
_PROGRAM = (
    "import sys; from pyenergyplus.api import EnergyPlusAPI; api = EnergyPlusAPI(); "
    "sys.exit(api.runtime.run_energyplus(api.state_manager.new_state(), sys.argv[1:]))"
)


def energyplus_loads(
    room: Shoebox | Zone,
    weather: Weather | Site = "greensboro",
    *,
    use: Use = OFFICE,
    constructions: Constructions = CONSTRUCTIONS,
    lighting: ArrayLike | None = None,
    folder: Path | None = None,
    epw: Path | None = None,
) -> Loads:
    """What EnergyPlus gives for the arguments of `design_envs.heat.simulate`, for one room.

    Args:
        room: The room, with its shades and neighbours.
        weather: The climate, which is written as a weather file.
        use: Gains, air change and set points.
        constructions: The layers of the walls, roof and floor.
        lighting: Electric light in each of 8,760 hours, in W/m² of floor.
        folder: An existing folder in which to leave the input files, `room.idf` and `weather.epw`.
        epw: A weather file for EnergyPlus to read as it is, in place of `weather`.

    Returns:
        EnergyPlus's hourly loads.
    """
    require("pyenergyplus", "simulators", "Running EnergyPlus")
    zone = Zone.of(room)
    lights = None if lighting is None else checks.numbers("lighting", lighting, 0).reshape(HOURS)
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Path(folder or scratch).resolve()
        (inputs / MODEL).write_text(model_text(zone, use, constructions, lights), encoding="utf-8")
        if epw is None:
            epw = inputs / WEATHER
            epw.write_text(
                weather_text(weather if isinstance(weather, Site) else Site(weather)), encoding="utf-8"
            )
        command = [
            sys.executable,
            "-P",
            "-c",
            _PROGRAM,
            "-d",
            scratch,
            "-w",
            str(epw.resolve()),
            str(inputs / MODEL),
        ]
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", cwd=scratch, check=False
        )
        if done.returncode:
            log = Path(scratch, "eplusout.err")
            cause = _faults(log.read_text(encoding="latin-1")) if log.exists() else done.stderr
            raise ValueError(f"EnergyPlus stopped: {cause}")
        series = _hourly(Path(scratch, "eplusout.eso").read_text(encoding="latin-1"))
    floor = zone.areas()[[FLOOR, SOFFIT]].sum()
    return Loads(np.divide(series[HEATING], floor), np.divide(series[COOLING], floor), np.array(series[AIR]))


def sample_weather(place: str) -> Path:
    """The weather file that comes with EnergyPlus and has `place` in its name, such as "San.Francisco"."""
    require("pyenergyplus", "simulators", "EnergyPlus's weather")
    package = Path(str(getattr(importlib.util.find_spec("pyenergyplus"), "origin", ""))).parent
    return next((package / "data" / "weather").glob(f"*{place}*.epw"))


def _hourly(output: str) -> dict[str, list[float]]:
    """The series of an ESO file, which numbers its variables and then has a line for each value."""
    dictionary, _, data = output.partition("End of Data Dictionary")
    series: dict[str, list[float]] = {name: [] for name in (HEATING, COOLING, AIR)}
    numbered = {
        line.split(",")[0]: series[name]
        for line in dictionary.splitlines()
        for name in series
        if name in line
    }
    for line in data.splitlines():
        number, _, value = line.partition(",")
        if number in numbered:
            numbered[number].append(float(value))
    return series


def _faults(log: str) -> str:
    return " ".join(
        line.strip(" *") for line in log.splitlines() if "** Severe" in line or "**  Fatal" in line
    )
