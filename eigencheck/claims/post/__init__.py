"""The post on ridgeless regression."""

from . import general, isotropic

CLAIMS = (*general.CLAIMS, *isotropic.CLAIMS)
