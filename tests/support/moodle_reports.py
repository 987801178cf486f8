"""Attempts at a quiz in Moodle, and its report of them."""

import html
import re

from support.lms_builds import stored, variants_of
from support.lms_readers import as_text, read_moodle, write_csv

from examgen.api.exporting import export
from examgen.api.grading import mark_folder

# The titles before the questions; those of a question's columns; and the word for a part.
WORDING = {
    "en": (
        "Last name|First name|Email address|Status|Started|Completed|Duration|Grade/10.00",
        "Question|Response|Right answer",
        "part",
    ),
    "old": (
        "Surname|First name|Email address|State|Started on|Completed|Time taken|Grade/10",
        "Question|Response|Right answer",
        "part",
    ),
    "de": (
        "Nachname|Vorname|E-Mail-Adresse|Status|Begonnen|Beendet|Dauer|Bewertung/10,00",
        "Frage|Antwort|Richtige Antwort",
        "Teil",
    ),
    "sl": (
        "Priimek|Ime|Naslov e-pošte|Stanje|Začeto dne|Zaključeno|Porabljeni čas|Ocena/10,00",
        "Vprašanje|Odgovor|Pravilni odgovor",
        "del",
    ),
    "ru": (
        "Фамилия|Имя|Адрес электронной почты|Состояние|Тест начат|Завершено|Время|Оценка/10,00",
        "Вопрос|Ответ|Правильный ответ",
        "часть",
    ),
}
FINISHED = ["Finished", "2 May  4:02 PM", "2 May  4:12 PM", "10 mins", "5.00"]


class Quiz:
    """An exported build, and the report that Moodle would write of attempts at it."""

    def __init__(self, folder, *problems, wording="en", **settings):
        self.folder, self.key = folder, stored(folder, *problems, **settings)
        self.lead, self.titles, self.word = WORDING[wording]
        questions = iter(read_moodle(export(folder, "moodle").path))
        self.stock = {
            number: [(problem, next(questions)) for _, problem in variants_of(self.key, number)]
            for number in range(1, len(problems) + 1)
        }

    def cells(self, number, row=0, typed=None):
        """One question's columns. Parts that are not in `typed` are answered rightly."""
        problem, question = self.stock[number][row % len(self.stock[number])]
        answers = [(typed or {}).get(part.id, part.answer) for part in problem.parts]
        right = question.response([part.answer for part in problem.parts], self.word)
        return [as_text(question.text), question.response(answers, self.word), right]

    def report(self, *attempts, shown=(0, 1, 2), web=True):
        """Each attempt is a student's name, each question's cells, and perhaps a status."""
        titles, count = self.titles.split("|"), len(attempts[0][1])
        header = [f"{titles[column]} {n + 1}" for n in range(count) for column in shown]
        rows = [
            [name, "Ana", f"{name}@example.org", *(status[0] if status else FINISHED)]
            + [cells[column] for cells in questions for column in shown]
            for name, questions, *status in attempts
        ]
        rows.insert(0, self.lead.split("|") + header)
        if not web:  # Moodle drops what looks like a tag
            rows = [[re.sub(r"<(?!\s)[^>]*>?", "", cell) for cell in row] for row in rows]
            return write_csv(self.folder / "responses.csv", rows)
        lines = ("<tr>" + "".join(f"<td>{html.escape(x)}</td>" for x in row) for row in rows)
        page = f"<!DOCTYPE html><html><body><table>{'</tr>'.join(lines)}</tr></table></body></html>"
        (self.folder / "responses.html").write_text(page, encoding="utf-8")
        return self.folder / "responses.html"

    def mark(self, *attempts, **options):
        return mark_folder(self.folder, self.report(*attempts, **options))
