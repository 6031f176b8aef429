"""What a mission holds. Lengths are metres, speeds km/h, angles degrees and times minutes."""

# The native reader fills these by position, so fields and members keep their order.

from enum import Enum, IntEnum
from typing import NamedTuple


class Belligerent(IntEnum):
    """A side. Different ones are enemies; ``none`` is neutral."""

    none = 0
    red = 1
    blue = 2
    green = 3
    gold = 4
    purple = 5
    aqua = 6
    maroon = 7
    navy = 8
    emerald = 9
    olive = 10
    magenta = 11
    teal = 12
    orange = 13
    turquoise = 14
    brown = 15
    salad = 16


class Skill(IntEnum):
    """How good a pilot or a gun crew is."""

    rookie = 0
    average = 1
    veteran = 2
    ace = 3


class Formation(Enum):
    """How wingmen fly."""

    echelon_right = "F2"
    echelon_left = "F3"
    line_abreast = "F4"
    line_astern = "F5"
    vic = "F6"
    finger_four = "F7"
    diamond = "F8"


class UnitType(IntEnum):
    """The kind of a stationary object, a chief or a unit."""

    aircraft = 0
    armor = 1
    artillery = 2
    balloon = 3
    light = 4
    radio = 5
    ship = 6
    stationary = 7
    train = 8
    vehicle = 9
    unknown = 10


class AirForce(Enum):
    """An air force; its value is its code."""

    vvs_rkka = "ru"
    ala = "fr"
    paf = "pl"
    raf = "gb"
    rn = "rn"
    raaf = "ra"
    rnzaf = "rz"
    rnlaf = "du"
    usaaf = "us"
    usmc = "um"
    usn = "un"
    luftwaffe = "de"
    faf = "fi"
    rai = "it"
    far = "ro"
    haf = "hu"
    saf = "sk"
    ija = "ja"
    ijn = "in"


class PointType(Enum):
    """What a flight does at a route point."""

    takeoff_normal = "TAKEOFF"
    takeoff_pair = "TAKEOFF_002"
    takeoff_in_line = "TAKEOFF_003"
    takeoff_taxiing = "TAKEOFF_004"
    takeoff_taxiing_from_static = "TAKEOFF_005"
    normal = "NORMFLY"
    air_attack = "X_AIR_ATTACK"
    ground_attack = "GATTACK"
    artillery_spotter = "NORMFLY_407"
    patrol_triangle = "NORMFLY_401"
    patrol_square = "NORMFLY_402"
    patrol_pentagon = "NORMFLY_403"
    patrol_hexagon = "NORMFLY_404"
    patrol_random = "NORMFLY_405"
    landing_on_left = "LANDING"
    landing_on_right = "LANDING_101"
    landing_short_on_left = "LANDING_102"
    landing_short_on_right = "LANDING_103"
    landing_straight = "LANDING_104"


class CloudType(IntEnum):
    """The sky."""

    clear = 0
    good = 1
    hazy = 2
    poor = 3
    blind = 4
    precipitation = 5
    thunderstorm = 6


class Strength(IntEnum):
    """Of gusts or turbulence."""

    none = 0
    low = 1
    moderate = 2
    strong = 3
    very_strong = 4


class TargetType(IntEnum):
    """What an objective asks for."""

    destroy = 0
    destroy_area = 1
    destroy_bridge = 2
    recon = 3
    escort = 4
    cover = 5
    cover_area = 6
    cover_bridge = 7


class Priority(IntEnum):
    """How an objective counts."""

    primary = 0
    secondary = 1
    hidden = 2


class Position(NamedTuple):
    """Metres east, north and up."""

    x: float
    y: float
    z: float


class RoutePoint(NamedTuple):
    """A point of a flight's route, with its triggers. ``pattern_side_size`` is in km."""

    type: PointType
    pos: Position
    speed: float
    formation: Formation | None
    radio_silence: bool
    target_id: str | None
    target_route_point: int | None
    delay: int
    spacing: int
    patrol_cycles: int
    patrol_timeout: int
    pattern_angle: int
    pattern_side_size: int
    pattern_altitude_difference: int


class Aircraft(NamedTuple):
    """One aircraft of a flight. ``spawn`` is the id of a stationary object."""

    skill: Skill
    skin: str | None
    nose_art: str | None
    pilot: str | None
    spawn: str | None
    has_markings: bool


class Flight(NamedTuple):
    """One to four aircraft on a route. ``fuel`` is in percent; ``extra`` has unknown keys."""

    id: str
    regiment: str
    squadron_index: int
    flight_index: int
    belligerent: Belligerent
    code: str | None
    weapons: str | None
    fuel: float | None
    only_ai: bool
    parachute: bool
    start_time: float
    aircraft: tuple[Aircraft, ...]
    route: tuple[RoutePoint, ...]
    extra: dict[str, str]

    @property
    def planes(self) -> int:
        """How many aircraft it has."""
        return len(self.aircraft)


class Stationary(NamedTuple):
    """A fixed object. Fields that its type does not have are 0, None or False."""

    id: str
    type: UnitType
    code: str
    belligerent: Belligerent
    pos: Position
    rotation_angle: float
    awakening_time: float
    range: int
    skill: Skill | None
    use_spotter: bool
    recharge_time: float
    air_force: AirForce | None
    allows_spawning: bool
    is_restorable: bool
    skin: str | None
    show_markings: bool


class RoadPoint(NamedTuple):
    """``surface`` is 20 on a road, 120 off it and negative on a bridge."""

    pos: Position
    surface: float
    is_checkpoint: bool
    delay: float
    section_length: int
    speed: float


class Chief(NamedTuple):
    """A moving column of ``count`` units, a train or a ship."""

    id: str
    type: UnitType
    code: str
    belligerent: Belligerent
    count: int  # type: ignore[assignment]
    hibernation: float
    skill: Skill | None
    recharge_time: float
    road: tuple[RoadPoint, ...]


class Building(NamedTuple):
    """A piece of scenery."""

    id: str
    code: str
    pos: Position
    rotation_angle: float
    ruined: bool


class Objective(NamedTuple):
    """A line of ``[Target]``."""

    type: TargetType | None
    priority: Priority | None
    in_sleep_mode: bool
    delay: float
    level: int
    pos: Position
    radius: float
    waypoint: int | None
    object_id: str | None
    object_pos: Position | None

    @property
    def destruction_level(self) -> float:
        """The percentage to destroy."""
        return self.level / 10

    @property
    def requires_landing(self) -> bool:
        """Whether a reconnaissance counts only after landing."""
        return self.type is TargetType.recon and self.level != 500


class BaseAircraft(NamedTuple):
    """An aircraft that a base offers; a ``limit`` of None is unlimited."""

    code: str
    limit: int | None
    weapons: tuple[str, ...]


class BaseOptions(NamedTuple):
    """A base's columns after the fourth. ``radar_range`` is in km."""

    parachutes: bool
    air_height: float
    air_speed: float
    air_heading: float
    max_pilots: int
    radar_min_height: float
    radar_max_height: float
    radar_range: float
    air_always: bool
    limits_enabled: bool
    limits_lost: bool
    spawning_disabled: bool
    friction_enabled: bool
    friction: float
    limits_stationary: bool
    default_icon: bool
    air_if_deck_full: bool
    spawn_in_stationary: bool
    return_to_start: bool


class BornPlace(NamedTuple):
    """A home base. ``options`` is None on short lines and on those that a mod has shifted."""

    belligerent: Belligerent
    range: float
    pos: Position
    options: BaseOptions | None
    aircraft: tuple[BaseAircraft, ...]
    air_forces: tuple[AirForce | None, ...]


class Camera(NamedTuple):
    """A static camera."""

    pos: Position
    belligerent: Belligerent


class FrontMarker(NamedTuple):
    """A point that claims the ground round it."""

    id: str
    pos: Position
    belligerent: Belligerent


class Rocket(NamedTuple):
    """A launch ramp that fires ``count`` times."""

    id: str
    code: str
    belligerent: Belligerent
    pos: Position
    rotation_angle: float
    delay: float
    count: int  # type: ignore[assignment]
    period: float
    destination: Position | None


class Main(NamedTuple):
    """``[MAIN]``. ``time`` is in decimal hours."""

    map: str | None
    time: float | None
    time_constant: bool
    weapons_constant: bool
    cloud_type: CloudType | None
    cloud_height: float | None
    player: str | None
    army: Belligerent
    player_num: int | None
    extra: dict[str, str]


class Season(NamedTuple):
    """The date."""

    year: int | None
    month: int | None
    day: int | None
    extra: dict[str, str]


class Weather(NamedTuple):
    """``wind_speed`` is in m/s."""

    wind_direction: float | None
    wind_speed: float | None
    gust: Strength | None
    turbulence: Strength | None
    extra: dict[str, str]


class RespawnTime(NamedTuple):
    """In seconds."""

    bigship: float | None
    ship: float | None
    aeroanchored: float | None
    artillery: float | None
    searchlight: float | None
    extra: dict[str, str]


class Note(NamedTuple):
    """A warning, or the cause of a skipped line. Lines count from 1."""

    line: int
    message: str
