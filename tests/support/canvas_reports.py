"""Attempts at a quiz in Canvas, and its report of them."""

import re
from decimal import Decimal

from support.lms_builds import stored, variants_of
from support.lms_readers import as_text, read_canvas, write_csv

import examgen
from examgen.api.grading import mark_folder

LEAD = ["name", "id", "sis_id", "section", "section_id", "section_sis_id", "submitted", "attempt"]


class Quiz:
    """An exported build, and the report that Canvas would write of attempts at it."""

    def __init__(self, folder, *problems, **settings):
        self.folder, self.key = folder, stored(folder, *problems, **settings)
        self.groups = [items for _, items in read_canvas(examgen.export(folder, "canvas").path)[1]]

    def cell(self, number, row, answer):
        """The item that was drawn, and its cell. `answer` gives each part's."""
        item = self.groups[number - 1][row % len(self.groups[number - 1])]
        problem = variants_of(self.key, number)[row % len(self.groups[number - 1])][1]
        ids, power = re.search(r"\(([\w ]+?)(?: e(\d))?\)</small>", item.text).groups("0")
        typed = {part.id: answer(part) for part in problem.parts if part.id in ids.split()}
        first = next(iter(typed.values()))
        if item.kind == "multiple_dropdowns_question":
            return item, ",".join(f"{id}: {x}".replace(",", r"\,") for id, x in typed.items() if x)
        if item.options:
            ticked = (item.options[ord(x) - ord("A")] for x in re.findall("[A-Z]", first))
            return item, ",".join(as_text(option).replace(",", r"\,") for option in ticked)
        if len(typed) > 1:
            return item, "\n\n".join(f"{id}: {text}" for id, text in typed.items())
        return item, f"{Decimal(first).scaleb(int(power)):f}" if power != "0" else first

    def report(self, *attempts, paid=("1,250",)):
        """Each attempt is a student's id in Canvas, and their cells. `paid` earned points there."""
        drawn = {id(item): item for _, cells in attempts for item, _ in cells}
        header = [
            x for n, i in enumerate(drawn.values()) for x in (f"{n}: {as_text(i.text)}", "10")
        ]
        rows = [[*LEAD, *header, "n correct", "n incorrect", "score"]]
        for student, cells in attempts:
            own = {id(item): (text, "10.0" if text in paid else "0.0") for item, text in cells}
            answers = [x for item in drawn for x in own.get(item, ("", ""))]
            lead = [f"Ana {student}", student, "", "NN", "3", "", "2027-01-04 10:00:00 UTC", "1"]
            rows.append([*lead, *answers, "1", "0", "10.0"])
        return write_csv(self.folder / "analysis.csv", rows)

    def mark(self, *attempts, **options):
        return mark_folder(self.folder, self.report(*attempts, **options))
