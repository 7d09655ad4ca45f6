"""A count or a percentage, modelled on Kubernetes' PodDisruptionBudget."""

from typing import Annotated

import attrs

from flagkit import Flag, FlagSet, IntOrPercent, Resource, Selector

HEALTHY_PODS = [
    *[{"app": "web", "tier": "frontend"}] * 6,
    {"app": "web", "tier": "canary"},
    *[{"app": "db"}] * 3,
]


@attrs.frozen
class Budget:
    """Say how many pods may be evicted."""

    selector: Selector
    """The pods that the budget covers."""

    expected_pods: Annotated[int, Flag(min=0)]
    """How many of them there should be. A percentage is of this number."""

    min_available: Annotated[IntOrPercent | None, Flag(exclusive="budget")] = None
    """The pods that must stay up."""

    max_unavailable: Annotated[IntOrPercent | None, Flag(exclusive="budget")] = IntOrPercent(1)
    """The pods that may be down."""

    def must_stay(self) -> int:
        if self.min_available is not None:
            return self.min_available.scaled(self.expected_pods, round_up=True)
        if self.max_unavailable is not None:
            down = self.max_unavailable.scaled(self.expected_pods, round_up=True)
            return max(self.expected_pods - down, 0)
        return 0


@attrs.frozen
class BudgetStatus:
    disruptions_allowed: int
    """How many pods may be evicted now."""


budgets = Resource(Budget, "policy.example.com/v1", "Budget", status=BudgetStatus)
flags = FlagSet(Budget, "disruption-budget", env_prefix="PDB", key_style="camel")

if __name__ == "__main__":
    budget = flags.parse()
    healthy = sum(budget.selector.matches(labels) for labels in HEALTHY_PODS)
    print(f"{max(healthy - budget.must_stay(), 0)} of {healthy} matching pods may be evicted")
