// Runs a crowd and a battle against an installed agmen.
#include <agmen/battle/battle.h>
#include <agmen/core/eigen.h>
#include <agmen/crowd/crowd.h>

#include <iostream>

int main() {
  const agmen::PointMatrix starts{{0, 0}, {10, 0}};
  const agmen::PointMatrix goals = starts.colwise().reverse();
  agmen::Crowd crowd({nullptr}, {});
  crowd.Add({agmen::AsPoints(starts), agmen::AsPoints(goals)});
  crowd.Step(600);
  const std::vector<agmen::Vec2> ends = crowd.Positions();
  const double miss = (agmen::AsMatrix(ends) - goals).rowwise().norm().maxCoeff();
  std::cout << "Two people swapped places, to within " << miss << " m\n";

  namespace battle = agmen::battle;
  battle::Battle match(battle::Model(battle::Battlefield::Default(), {}), {}, 1);
  match.Step(100'000);
  std::cout << "The battle ended after " << match.time() << " s\n";
  return miss < 0.2 && match.finished() ? 0 : 1;
}
