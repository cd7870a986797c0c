"""Entering actions in the log, and taking them back."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from shoptrace.basics.clock import now, past_time, stamp
from shoptrace.basics.display import one_line
from shoptrace.basics.errors import InputError
from shoptrace.basics.text import without_surrogates
from shoptrace.tracking.confirming import shops_meant
from shoptrace.tracking.follow_ups import refresh_follow_ups
from shoptrace.workspace import actions
from shoptrace.workspace.actions import Action
from shoptrace.workspace.cases import LONGEST_NAME, LONGEST_NOTES
from shoptrace.workspace.database import Database
from shoptrace.workspace.decisions import default_author
from shoptrace.workspace.folder import Workspace
from shoptrace.workspace.shops import Role, StoredShop, Takedown, Verdict, get_shop, select_shops

_OUTCOMES = ", ".join(filter(None, Takedown))


def log_action(
    workspace: Workspace,
    *subjects: str,
    outcome: str | None = None,
    recipient: str = "",
    ticket: str = "",
    note: str = "",
    day: date | None = None,
    author: str = "",
) -> Action:
    """Note what was done about shops, a program or an evidence group, today or on an earlier day.

    With a recipient and no outcome, the shops were "reported". The ID of an earlier action as the
    subject makes it a follow-up, which takes over that action's shops, recipient and ticket.
    """
    db = workspace.db
    recipient, ticket, note = one_line(recipient).strip(), one_line(ticket).strip(), note.strip()
    _check(outcome, recipient, ticket, note)
    with db.writing():
        if len(subjects) == 1 and actions.is_action_label(subjects[0]):
            earlier = actions.get_action(db, subjects[0])
            recipient, ticket = recipient or earlier.recipient, ticket or earlier.ticket
            shop_ids = actions.shops_of_action(db, earlier)
            program = shops_meant(db, earlier.program).program if earlier.program else None
        else:
            outcome = Takedown.REPORTED if outcome is None and recipient else outcome
            shop_ids = _shop_ids(db, subjects)
            program = shops_meant(db, subjects[0]).program if len(subjects) == 1 else None
        action = actions.add_action(
            db,
            shop_ids,
            at=_time_of(day),
            author=author or default_author(),
            outcome=outcome,
            recipient=recipient,
            ticket=ticket,
            note=without_surrogates(note),
            program_id=program,
        )
        refresh_follow_ups(db, shop_ids, workspace.settings.night.down_after_nights)
    return action


def uncovered_shops(db: Database, subjects: Sequence[str], action: Action) -> list[str]:
    """The addresses of the subjects' shops that an entry left out, as they are not confirmed."""
    meant = (s for one in subjects if not actions.is_action_label(one) for s in _shops_of(db, one))
    covered = set(actions.shops_of_action(db, action))
    return sorted({shop.address for shop in meant if shop.id not in covered})


def undo_action(workspace: Workspace, label: str, author: str = "") -> Action:
    """Take back an entry that was a mistake. It stays in the log, and no longer counts."""
    db = workspace.db
    with db.writing():
        action = actions.get_action(db, label)
        if action.undone_at:
            raise InputError(f"{action.label} has been undone already")
        actions.mark_action_undone(db, action, author or default_author())
        nights = workspace.settings.night.down_after_nights
        refresh_follow_ups(db, actions.shops_of_action(db, action), nights)
        return actions.get_action(db, label)


def set_takedown(workspace: Workspace, url: str, status: Takedown, author: str = "") -> None:
    """Set a shop's status outright, as an entry without a recipient."""
    with workspace.db.writing():
        if (shop := get_shop(workspace.db, url)).takedown is not status:
            log_action(workspace, shop.name, outcome=status, author=author)


def _check(outcome: str | None, recipient: str, ticket: str, note: str) -> None:
    if outcome is not None and outcome not in list(Takedown):
        raise InputError(f"{outcome!r} is no outcome; use {_OUTCOMES}")
    if outcome is None and not (recipient or ticket or note):
        raise InputError(
            "there is nothing to log: give a recipient, a ticket, a note or an outcome"
        )
    if max(len(recipient), len(ticket)) > LONGEST_NAME or len(note) > LONGEST_NOTES:
        raise InputError(
            f"a recipient or ticket may have {LONGEST_NAME} characters, a note {LONGEST_NOTES:,}"
        )


def _shops_of(db: Database, subject: str) -> list[StoredShop]:
    """A program stands for its shops of today, without its doorways and honest sites."""
    wanted = shops_meant(db, subject)
    return [
        shop
        for shop in select_shops(db, wanted)
        if wanted.ids or (shop.role is Role.SHOP and shop.verdict is not Verdict.LEGITIMATE)
    ]


def _shop_ids(db: Database, subjects: Sequence[str]) -> list[int]:
    """Once some shops of a program are confirmed, no pack or notice names the others."""
    ids: set[int] = set()
    for subject in subjects:
        shops = _shops_of(db, subject)
        if any(shop.verdict is Verdict.FAKE for shop in shops):
            shops = [shop for shop in shops if shop.verdict is Verdict.FAKE or shop.takedown]
        ids.update(shop.id for shop in shops)
    if not ids:
        raise InputError(
            f"{', '.join(subjects) or 'the entry'} has no shops, so nothing was logged"
        )
    return sorted(ids)


def _time_of(day: date | None) -> str:
    """Now for today, which is tomorrow already east of Greenwich. An earlier day gets its start."""
    if day is None:
        return stamp(now())
    start = datetime.combine(day, time())
    if not past_time(start):
        raise InputError(f"nothing can have been done on {day:%Y-%m-%d}; check the date")
    return stamp(now() if start.date() > (now() - timedelta(days=1)).date() else start)
