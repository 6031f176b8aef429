// Turns a Mission's parts into the named tuples of agmen/il2/records.py. Fields go in their order.
#include "mission_records.h"

#include <pybind11/gil_safe_call_once.h>

#include <array>
#include <cmath>

namespace agmen::python {
namespace {

using namespace mission;

/// The name of T's class in Python.
template <class T>
constexpr const char* kName = nullptr;
#define AGMEN_RECORD(T) \
  template <>           \
  constexpr const char* kName<T> = #T;
// clang-format off
AGMEN_RECORD(Belligerent) AGMEN_RECORD(Skill) AGMEN_RECORD(Formation) AGMEN_RECORD(UnitType)
AGMEN_RECORD(AirForce) AGMEN_RECORD(PointType) AGMEN_RECORD(CloudType) AGMEN_RECORD(Strength)
AGMEN_RECORD(TargetType) AGMEN_RECORD(Priority) AGMEN_RECORD(Position) AGMEN_RECORD(RoutePoint)
AGMEN_RECORD(Aircraft) AGMEN_RECORD(Flight) AGMEN_RECORD(Stationary) AGMEN_RECORD(RoadPoint)
AGMEN_RECORD(Chief) AGMEN_RECORD(Building) AGMEN_RECORD(Objective) AGMEN_RECORD(BaseAircraft)
AGMEN_RECORD(BaseOptions) AGMEN_RECORD(BornPlace) AGMEN_RECORD(Camera) AGMEN_RECORD(FrontMarker)
AGMEN_RECORD(Rocket) AGMEN_RECORD(Main) AGMEN_RECORD(Season) AGMEN_RECORD(Weather)
AGMEN_RECORD(RespawnTime) AGMEN_RECORD(Note)

/// The class, or for an enum the tuple of its members.
template <class T>
PyObject* InPython() {
  // clang-format on
  PYBIND11_CONSTINIT static py::gil_safe_call_once_and_store<py::object> stored;
  const auto load = []() -> py::object {
    const py::object type = py::module_::import("agmen.il2.records").attr(kName<T>);
    return std::is_enum_v<T> ? py::tuple(type) : type;
  };
  return stored.call_once_and_store_result(load).get_stored().ptr();
}

py::object Owned(PyObject* object) {
  if (object == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(object);
}

/// Members, so that each overload sees all the others.
class Converter {
 public:
  py::object operator()(bool value) { return py::bool_(value); }
  py::object operator()(int32_t value) { return Owned(PyLong_FromLong(value)); }
  py::object operator()(double value) {
    return value == 0 ? zero_ : Owned(PyFloat_FromDouble(value));
  }
  py::object operator()(Text text) { return ToStr(text); }
  py::object operator()(py::object made) { return made; }

  template <class Enum>
    requires std::is_enum_v<Enum>
  py::object operator()(Enum value) {
    return Owned(Py_XNewRef(PyTuple_GetItem(InPython<Enum>(), static_cast<Py_ssize_t>(value))));
  }
  template <class T>
  py::object operator()(const std::optional<T>& value) {
    return value ? (*this)(*value) : py::none();
  }
  template <class T>
  py::object operator()(const std::vector<T>& items) {
    py::tuple tuple(items.size());
    for (size_t i = 0; i < items.size(); ++i)
      PyTuple_SET_ITEM(tuple.ptr(), i, (*this)(items[i]).release().ptr());
    return tuple;
  }
  py::object operator()(const Options& options) {
    py::dict dict;
    for (const auto& [key, value] : options) dict[ToStr(key)] = ToStr(value);
    return dict;
  }

  py::object operator()(const Position& p) { return Leaf(p, p.x, p.y, p.z); }
  py::object operator()(const RoutePoint& p) {
    return Leaf(p, p.type, p.pos, p.speed, p.formation, p.radio_silence, p.target_id,
                p.target_route_point, p.delay, p.spacing, p.patrol_cycles, p.patrol_timeout,
                p.pattern_angle, p.pattern_side_size, p.pattern_altitude_difference);
  }
  py::object operator()(const Aircraft& a) {
    return Leaf(a, a.skill, a.skin, a.nose_art, a.pilot, a.spawn, a.has_markings);
  }
  py::object operator()(const Flight& f) {
    return Record(f, f.id, f.regiment, f.squadron_index, f.flight_index, f.belligerent, f.code,
                  f.weapons, f.fuel, f.only_ai, f.parachute, f.start_time, f.aircraft, f.route,
                  f.extra);
  }
  py::object operator()(const Stationary& s) {
    return Leaf(s, s.id, s.type, Repeated(s.code), s.belligerent, s.pos, s.rotation_angle,
                s.awakening_time, s.range, s.skill, s.use_spotter, s.recharge_time, s.air_force,
                s.allows_spawning, s.is_restorable, s.skin, s.show_markings);
  }
  py::object operator()(const RoadPoint& p) {
    const double kmh = std::round(p.metres_per_second * 360) / 100;
    return Leaf(p, p.pos, p.surface, p.is_checkpoint, p.delay, p.section_length, kmh);
  }
  py::object operator()(const Chief& c) {
    return Record(c, c.id, c.type, c.code, c.belligerent, c.count, c.hibernation, c.skill,
                  c.recharge_time, c.road);
  }
  py::object operator()(const Building& b) {
    return Leaf(b, b.id, Repeated(b.code), b.pos, b.rotation_angle, b.ruined);
  }
  py::object operator()(const Objective& o) {
    return Leaf(o, o.type, o.priority, o.in_sleep_mode, o.delay, o.level, o.pos, o.radius,
                o.waypoint, o.object_id, o.object_pos);
  }
  py::object operator()(const BaseAircraft& a) { return Record(a, a.code, a.limit, a.weapons); }
  py::object operator()(const BaseOptions& o) {
    return Leaf(o, o.parachutes, o.air_height, o.air_speed, o.air_heading, o.max_pilots,
                o.radar_min_height, o.radar_max_height, o.radar_range, o.air_always,
                o.limits_enabled, o.limits_lost, o.spawning_disabled, o.friction_enabled,
                o.friction, o.limits_stationary, o.default_icon, o.air_if_deck_full,
                o.spawn_in_stationary, o.return_to_start);
  }
  py::object operator()(const BornPlace& b) {
    return Record(b, b.belligerent, b.range, b.pos, b.options, b.aircraft, b.air_forces);
  }
  py::object operator()(const Camera& c) { return Leaf(c, c.pos, c.belligerent); }
  py::object operator()(const FrontMarker& m) { return Leaf(m, m.id, m.pos, m.belligerent); }
  py::object operator()(const Rocket& r) {
    return Leaf(r, r.id, r.code, r.belligerent, r.pos, r.rotation_angle, r.delay, r.count, r.period,
                r.destination);
  }
  py::object operator()(const Main& m) {
    return Record(m, m.map, m.time, m.time_constant, m.weapons_constant, m.cloud_type,
                  m.cloud_height, m.player, m.army, m.player_num, m.extra);
  }
  py::object operator()(const Season& s) { return Record(s, s.year, s.month, s.day, s.extra); }
  py::object operator()(const Weather& w) {
    return Record(w, w.wind_direction, w.wind_speed, w.gust, w.turbulence, w.extra);
  }
  py::object operator()(const RespawnTime& r) {
    return Record(r, r.bigship, r.ship, r.aeroanchored, r.artillery, r.searchlight, r.extra);
  }
  py::object operator()(const Note& n) {
    return Leaf(n, static_cast<int32_t>(n.line), Text(n.message));
  }

 private:
  /// What tuple.__new__ does for a subclass, without the copy. It is not tracked by the garbage
  /// collector, so it must not be able to join a cycle.
  template <class T, class... Fields>
  py::object Leaf(const T& /*of*/, const Fields&... fields) {
    std::array items{(*this)(fields)...};
    auto* type = reinterpret_cast<PyTypeObject*>(InPython<T>());
    PyTupleObject* tuple = PyObject_GC_NewVar(PyTupleObject, type, sizeof...(fields));
    py::object record = Owned(reinterpret_cast<PyObject*>(tuple));
    tuple->ob_hash = -1;  // Not yet computed.
    for (size_t i = 0; i < items.size(); ++i)
      PyTuple_SET_ITEM(record.ptr(), i, items[i].release().ptr());
    return record;
  }

  template <class T, class... Fields>
  py::object Record(const T& of, const Fields&... fields) {
    py::object record = Leaf(of, fields...);
    PyObject_GC_Track(record.ptr());
    return record;
  }

  /// Objects of one kind come in runs, which share a string.
  py::object Repeated(Text code) {
    if (!last_str_ || code != last_code_) last_str_ = ToStr(last_code_ = code);
    return last_str_;
  }

  py::object zero_ = py::float_(0.0);
  Text last_code_;
  py::object last_str_;
};

template <auto kPart>
py::object Part(const Mission& mission) {
  return Converter()(mission.*kPart);
}

}  // namespace

py::object ToStr(std::string_view text) {
  return Owned(
      PyUnicode_DecodeUTF8(std::to_address(text.begin()), std::ssize(text), "surrogateescape"));
}

py::object MissionPart(const Mission& mission, std::string_view name) {
  static constexpr std::pair<std::string_view, py::object (*)(const Mission&)> kParts[] = {
      {"main", Part<&Mission::main>},
      {"season", Part<&Mission::season>},
      {"weather", Part<&Mission::weather>},
      {"respawn_time", Part<&Mission::respawn_time>},
      {"mds", Part<&Mission::mds>},
      {"scouts_red", Part<&Mission::scouts_red>},
      {"scouts_blue", Part<&Mission::scouts_blue>},
      {"flights", Part<&Mission::flights>},
      {"stationary", Part<&Mission::stationary>},
      {"chiefs", Part<&Mission::chiefs>},
      {"buildings", Part<&Mission::buildings>},
      {"targets", Part<&Mission::targets>},
      {"born_places", Part<&Mission::born_places>},
      {"cameras", Part<&Mission::cameras>},
      {"front_markers", Part<&Mission::front_markers>},
      {"rockets", Part<&Mission::rockets>},
      {"warnings", Part<&Mission::warnings>},
      {"skipped", Part<&Mission::skipped>},
  };
  for (const auto& [known, convert] : kParts) {
    if (known == name) return convert(mission);
  }
  throw py::key_error(std::string(name));
}

}  // namespace agmen::python
