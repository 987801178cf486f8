import re

import pytest
from support.scans import Room, answers_of, neat_hand

import examgen
from examgen.scanning.pile import Pile
from examgen.scanning.simulation.scanner import millimetres
from examgen.web.app import create_app
from examgen.web.desk.routes import path


def desk(room):
    client, home = create_app(room.folder).test_client(), f"{path(room.folder)}scans"

    def visit(address="", status=200, **form):
        reply = (
            client.post(home + address, data=form, headers={"Origin": "http://localhost"})
            if form
            else client.get(home + address)
        )
        assert reply.status_code == (303 if form and status == 200 else status)
        if not form:
            for picture in re.findall(r'<img[^>]* src="(/desk[^"]+)', reply.text)[:3]:
                assert client.get(picture).data.startswith(b"\xff\xd8")
        return reply.text

    return visit


def marks(room):
    return examgen.grade(room.folder, pdf="none").students


def crossed_out(room):
    hand = neat_hand()
    return {"1a": hand.fit(hand.cross_out(hand.write("0.1234")), millimetres(room.place("1a").box))}


def test_a_box_in_review_is_typed_and_then_marked(room):
    room.scan(room.pdf(room.pages(traces=crossed_out(room))))
    visit, box = desk(room), {"sheet": room.sheets[0].code, "part": "1a"}
    assert "Boxes to read" in visit()
    assert "1 of 1" in visit("/review")
    visit("/reading", 422, text=" ", **box)
    visit("/reading", text=room.right()["1a"], **box)
    assert "Every scanned box has been read" in visit("/review")
    assert marks(room)[0].parts[0].verdict == "correct"
    room.scan(room.home / "pile.pdf")
    assert marks(room)[0].parts[0].verdict == "correct"


def test_the_review_list_names_a_scanned_box_by_its_sheet(room):
    room.scan(room.pdf(room.pages(traces=crossed_out(room))))
    item = examgen.grade(room.folder, pdf="none").review[0]
    assert str(item).startswith(f"sheet {room.sheets[0].code}, student 1, 1a: ")


def test_a_correction_from_the_sample_is_asked_again_when_another_page_takes_its_place(room):
    room.scan(room.pdf(room.pages(answers={"1a": "77.5"})))
    visit = desk(room)
    assert 'value="77.5"' in visit("/sample")
    visit("/reading", sheet=room.sheets[0].code, part="1a", text="11.5")
    assert marks(room)[0].parts[0].typed == "11.5"
    visit(f"/pages/{Pile(room.folder).pages()[0].id}", aside=1)
    assert "Missing pages" in visit()
    result = room.scan(room.pdf(room.pages(answers={"1a": "22.5"})[:1], "again.pdf"))
    assert answers_of(result)["1a"] == ("22.5", "review")


def test_a_page_is_placed_moved_and_set_aside(room):
    room.scan(room.pdf([room.pages()[0][115:-115, 125:-125]]))
    visit, page = desk(room), f"/pages/{Pile(room.folder).pages()[0].id}"
    first, second, _ = (sheet.code for sheet in room.sheets)
    assert "No code can be read" in visit(page)
    visit(page, 422, code="NOSUCH", number=1)
    for code in second, first, second, first:
        visit(page, code=code, number=1)
        assert [student.variant.code for student in marks(room)] == [code]
    assert marks(room)[0].parts[0].verdict == "correct"
    visit(page, aside=1)
    with pytest.raises(examgen.InputError, match="no answers yet"):
        marks(room)
    visit(page, code=first, number=1)
    assert marks(room)[0].parts[0].verdict == "correct"
    visit("/pages/unknown", 404)


def test_an_id_is_confirmed_and_takes_the_rosters_name(tmp_path, tmp_path_factory):
    room = Room(tmp_path, tmp_path_factory, named=False)
    (tmp_path / "ids.csv").write_text("id,name\nab4071,One\nab5522,Two\n")
    room.scan(room.pdf(room.pages(answers={"student": "4071"})), roster=tmp_path / "ids.csv")
    visit = desk(room)
    assert 'name="student" value="ab4071"' in visit("/ids")
    visit("/ids", sheet=room.sheets[0].code, student="ab4071")
    assert "Every scanned script has its student" in visit("/ids")
    assert (marks(room)[0].variant.student, marks(room)[0].variant.name) == ("ab4071", "One")
