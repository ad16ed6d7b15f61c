"""The parts of migration 0014. They are frozen too: they work on JSON, with no product code."""

from typing import Any

Json = dict[str, Any]
