"""Requirements as SQL. A filter passes just the rooms that the evaluator passes, so Postgres can also count them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cr_refiner.edits.requirements import Requirement, Selector
from cr_refiner.retrievers.postgres.connecting import key_of
from cr_refiner.retrievers.postgres.schema import PLACE_BITS
from cr_refiner.rooms.boxes import AGAINST_WALL, RELATIONS
from cr_refiner.scoring.meeting import slackened, within_bounds

_MEASURES = {"width": "o.width", "height": "o.height", "depth": "o.depth", "footprint": "o.width * o.depth"}


class Filters:
    """Gathers the parts of one query over the rooms of some types. Every value in it is a parameter."""

    def __init__(self, types: Sequence[int] | None, excluded: int | None) -> None:
        self.values: dict[str, Any] = {}
        self._tables: list[str] = []
        self._joins: list[str] = []
        self._of_type = "true" if types is None else f"type = ANY({self.value(list(types), 'integer[]')})"
        self._others = "true" if excluded is None else f"r.room <> {self.value(excluded, 'integer')}"

    def value(self, value: object, sql_type: str) -> str:
        name = f"v{len(self.values)}"
        self.values[name] = value
        return f"%({name})s::{sql_type}"

    def meets(self, requirement: Requirement) -> str:
        """A condition on a room `r`, never null."""
        if requirement.selector is None:
            low, high = (self.value(float(np.float32(bound)), "float8") for bound in slackened(requirement))
            return f"coalesce(r.area BETWEEN {low} AND {high}, false)"
        # Only the objects concerned are read, so what is listed is the rooms that differ from one with none of them.
        met_by_none = within_bounds(requirement, np.zeros(1, np.int32), np.zeros(1, np.int32)).item()
        tally = self._tally(requirement.selector, requirement.among)
        listed = f"SELECT room FROM ({tally}) t WHERE {'NOT' * met_by_none} ({self._within_bounds(requirement)})"
        return f"({self._joined(listed)}.room IS {'NULL' if met_by_none else 'NOT NULL'})"

    def count(self, selector: Selector) -> str:
        """How many objects of a room `r` fit."""
        return f"coalesce({self._joined(self._tally(selector, None))}.fitting, 0)"

    def select(self, columns: str, conditions: Iterable[str] = ()) -> str:
        """The query, for columns and conditions made of what `meets` and `count` gave."""
        tables = f"WITH {', '.join(self._tables)}" if self._tables else ""
        where = " AND ".join((self._of_type, self._others, *conditions))
        return f"{tables} SELECT {columns} FROM cr_refiner.rooms r {' '.join(self._joins)} WHERE {where}"

    def _joined(self, query: str) -> str:
        name = f"joined{len(self._joins)}"
        self._joins.append(f"LEFT JOIN ({query}) {name} ON {name}.room = r.room")
        return name

    def _within_bounds(self, requirement: Requirement) -> str:
        low, high = requirement.at_least, requirement.at_most
        if not requirement.among:
            return f"fitting BETWEEN {self.value(low, 'float8')} AND {self.value(high, 'float8')}"
        least, most = (f"among * {self.value(share, 'float8')}" for share in slackened(requirement))
        enough = "fitting = among" if low == 1 else f"fitting >= {least}"
        return f"among > 0 AND {enough}" + (f" AND fitting <= {most}" if high < 1 else "")

    def _tally(self, selector: Selector, among: Selector | None) -> str:
        """For each room with any, how many objects fit the selector and how many they are among."""
        fits, counts = self._has_tags(selector), self._has_tags(among) if among else "false"
        products = self._products(f"{fits} AS fits, {counts} AS counts", f"({fits}) OR ({counts})")
        conditions, anchors = ["p.fits"], ""
        if selector.measure:
            size = _MEASURES[selector.measure]
            low, high = (self.value(bound, "float8") for bound in slackened(selector))
            conditions.append(f"{size} <> 0 AND {size} BETWEEN {low} AND {high}")
        if selector.relation:
            there, anchors = self._stands(RELATIONS[selector.relation], selector.anchor)
            conditions.append(f"{'NOT' * selector.negated} {there}")
        return f"""
            SELECT o.room, count(*) FILTER (WHERE {" AND ".join(conditions)}) AS fitting,
                count(*) FILTER (WHERE p.counts) AS among
            FROM ({self._objects(products)}) o JOIN {products} p USING (product) {anchors} GROUP BY o.room"""

    def _stands(self, relation: int, anchor: str | None) -> tuple[str, str]:
        """Whether object `o` stands so, or null where that cannot be judged; and the join that this needs."""

        def holds(nth: str) -> str:
            known, there = (f"get_bit(o.places, {PLACE_BITS} * {nth} + {bit}) = 1" for bit in (0, relation))
            return f"CASE WHEN {known} THEN {there} END"

        if relation >= AGAINST_WALL:
            return holds("o.nth"), ""
        anchors = self._objects(self._products("true", self._has_any([anchor] if anchor else [])))
        join = f"LEFT JOIN (SELECT room, array_agg(nth) AS nths FROM ({anchors}) a GROUP BY room) a ON a.room = o.room"
        return f"(SELECT bool_or({holds('n')}) FROM unnest(a.nths) n WHERE n <> o.nth)", join

    def _products(self, columns: str, condition: str) -> str:
        """Kept as a table, so that tags are tested once for a product and not for each of its objects."""
        name = f"products{len(self._tables)}"
        query = f"SELECT product, {columns} FROM cr_refiner.products WHERE {condition}"
        self._tables.append(f"{name} AS MATERIALIZED ({query})")
        return name

    def _objects(self, products: str) -> str:
        listed = f"ARRAY(SELECT product FROM {products})"
        return f"SELECT * FROM cr_refiner.objects WHERE {self._of_type} AND product = ANY({listed})"

    def _has_tags(self, selector: Selector) -> str:
        banned = [f"NOT {self._has_any(selector.bans)}"] if selector.bans else []
        return " AND ".join((*map(self._has_any, selector.needs), *banned)) or "true"

    def _has_any(self, tags: Iterable[str]) -> str:
        return f"tags && {self.value(list(map(key_of, tags)), 'bigint[]')}"
