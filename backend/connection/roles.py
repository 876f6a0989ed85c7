"""Who annotates and who reviews."""

from collections.abc import Mapping

from backend.errors import SurelabelError
from backend.store.settings import Options

EVERYONE, NOBODY = ["all"], ["none"]


def choose_roles(options: Options, members: Mapping[int, str], owner: int | None) -> tuple[list[int] | None, list[int]]:
    """The annotators (None for every member who does not review) and the reviewers."""
    annotators = None if options.annotators in (None, EVERYONE) else _ids(options.annotators, members, "--annotators")
    if options.reviewers is None and owner is not None:
        owner_annotates = owner in annotators if annotators else len(members) == 1
        return annotators, [] if owner_annotates else [owner]
    reviewers = [] if options.reviewers == NOBODY else _ids(options.reviewers, members, "--reviewers")
    if both := set(annotators or []) & set(reviewers):
        raise SurelabelError(f"{members[min(both)]} is in --annotators and --reviewers. Give each person one role.")
    if set(members) <= set(reviewers):
        raise SurelabelError("--reviewers names every member, which leaves nobody to annotate.")
    return annotators, reviewers


def _ids(emails: list[str] | None, members: Mapping[int, str], flag: str) -> list[int]:
    known = {email.casefold(): person for person, email in members.items()}
    if unknown := [email for email in emails or [] if email.casefold() not in known]:
        raise SurelabelError(f"{flag}: {', '.join(unknown)} is not a member in Label Studio. They must sign up first.")
    if not emails:
        raise SurelabelError(f"{flag} is empty. Give e-mail addresses, separated by commas.")
    return sorted({known[email.casefold()] for email in emails})
