#include "agmen/battle/army.h"

namespace agmen::battle {

void Unit::Transfer(Archive& archive) {
  archive(hp);
  if (hp == 0) return;
  archive(position, velocity, target, cooldown, type, ground, strategy, trigger, engaged, wounded,
          arrived, returning, retaliating, patrol_corner, place, refuge, order.task, order.target,
          order.point, course.steps, course.waypoint, course.expires, course.place, course.kind,
          attacker, born, last_hit, unseen_until, calm_until, refuge_until);
}

void Army::Transfer(Archive& archive) {
  archive(params, control, units, footprints, gold, base_hp, in_own_zone, in_enemy_zone, scores,
          shares, quotas, chosen_crossing, assaulting, recruited, lost, damage_dealt, assigned);
}

}  // namespace agmen::battle
