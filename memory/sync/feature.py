"""Sync between one user's machines. It adds nothing to the tree, but it holds copies that `forget` must tell of."""

from dhee.memory.core import Feature, late

FEATURE = Feature(order=75, copies=late("dhee.memory.sync.items").still_in_git)
