"""Every claim that eigencheck ships, in the order of the sources."""

from . import extras, more_is_better, post

CLAIMS = (*more_is_better.CLAIMS, *post.CLAIMS, *extras.CLAIMS)
