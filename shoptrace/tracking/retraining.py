"""Teaches the fake score from analysts' verdicts."""

import shutil
from dataclasses import replace
from itertools import count

from shoptrace.basics.errors import ShoptraceError
from shoptrace.basics.progress import log
from shoptrace.features.training import Example, retrain
from shoptrace.features.triage.model import Model
from shoptrace.tracking.shop_status import StatusUpdater, age_in_days
from shoptrace.workspace.brands import load_brands
from shoptrace.workspace.folder import MODEL_FILE, Workspace
from shoptrace.workspace.observations import judged_shops, possibly_copied_sites


def learn_from_verdicts(workspace: Workspace) -> int:
    """Give the workspace its own model, score all shops by it, and count the verdicts used."""
    examples = [
        Example(s.name, s.signals, age_in_days(s.registered_at, s.last_live), bool(s.is_fake))
        for s in judged_shops(workspace.db)
    ]
    if not examples:
        raise ShoptraceError("no verdicts to learn from; see `shoptrace decide fake|legitimate`")
    # A confirmed clone must not teach the score the looks of its original.
    copied = (signals.traits for signals in possibly_copied_sites(workspace.db))
    base = replace(Model.bundled(), ordinary=Model.bundled().ordinary.union(*copied))
    model = retrain(examples, base, brands=load_brands(workspace.db))
    model.save(workspace.path / MODEL_FILE)
    StatusUpdater(workspace).refresh_if_rules_changed()
    return len(examples)


def fit_again(workspace: Workspace) -> None:
    """After an upgrade. Every earlier model is kept, since it may have learned from other data."""
    copies = (workspace.path / f"{MODEL_FILE}.old{number or ''}" for number in count())
    kept = next(path for path in copies if not path.exists())
    shutil.copy(workspace.path / MODEL_FILE, kept)
    learn_from_verdicts(workspace)
    log.warning("the fake score was fitted to your verdicts again; the earlier one is in %s", kept)
