"""The words of which the names of CAD actions are made. Only these are known not to be private."""

import re

HIDDEN = "…"
ONSHAPE_WORDS = frozenset(
    """
    : a action add animate appearance assembly assign automatic available bar best boolean branch called
    cancel chamfer change close comment commit configuration configure context copy create delete description
    document draft drag drawing edit export extrude fastened feature fillet fix folder from hide hole import
    initial insert instance linear linked loft mate material mates merge metadata mirror modify move new of on
    open operation or origin part paste pattern plane positions properties redo rename replace reset restore
    restructure revolute revolve rollback select set setting share shell show sketch slider split start state
    stop studio suppress suppression sweep tab tessellation to transform undo unfix units unsuppress update
    use values variable vendor version workspace
    """.split()  # noqa: SIM905
)
# Energy3D's, from its source. Those that are also people's names, such as Linden, have rules of their own.
_WORDS = ONSHAPE_WORDS | frozenset(
    """
    absorber absorptance albedo all analysis and angle annotation annual array axes azimuth base basics beam
    building capacity cell choose closed color concentric connected container contrast copied cost created csp
    curve custom daily data deleted disable dish door effect efficiency elements enable energy environmental
    factor field floor flux for foundation fresnel gable gambrel graph ground group heat height heliodon
    heliostat hip human inverter length location lock map model monthly moved multiple number opened optical
    optimizer orientation output overhang panel parabolic pasted plant points position project property pv
    pyramid rack reflectance reflector remove renamed rescale resize roof rotate row run same selected sensor
    shade shadow shape shed shgc shutter size solar spin spiral structure temperature texture thermal
    thermostat thickness tilt tolerance top tracker tree trough type u value vectors view volumetric wall
    whole width window
    """.split()  # noqa: SIM905
)
_GAPS = re.compile(r"[\s_:*…-]+|(?<=[a-z])(?=[A-Z])")


def unknown_words(text: str) -> set[str]:
    """The words of a text that are not in the vocabulary. A number or a symbol is never in it."""
    words = {word.casefold() for word in _GAPS.split(text) if word}
    return {word for word in words if word not in _WORDS and word.removesuffix("s") not in _WORDS}
