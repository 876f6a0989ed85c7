from backend.label_studio.labeling_config import parse_form
from tests.waiting import wait_until

CONFIG = """<View>
  <Text name="item" value="$text"/>
  <Choices name="pet" toName="item"><Choice value="cat"/><Choice value="dog"/></Choices>
  <Choices name="habits" toName="item" choice="multiple"><Choice value="bites"/><Choice value="sheds"/></Choices>
  <Rating name="confidence" toName="item"/>
</View>"""
PET, HABITS = parse_form(CONFIG).questions


def test_a_task_stays_open_for_its_second_question_only(office):
    project = office.project(2, CONFIG)
    project.connect("--target", 0.7, "--reviewers", "none")
    plain, disputed = project.ids

    def submit(member, task, habits, stars=5):
        sure = {"from_name": "confidence", "to_name": "item", "type": "rating", "value": {"rating": stars}}
        result = [*PET.result(("cat",)), *HABITS.result(habits), sure]
        member.call("POST", f"/api/tasks/{task}/annotations/", {"result": result})

    def open_after(answers):
        status = wait_until(lambda: (status := project.status())["answers"] == answers and status)
        return status["statuses"]["open"], [question["statuses"]["open"] for question in status["questions"]]

    for member in office.team:
        submit(member, plain, ())
    submit(office.a, disputed, ("bites",), stars=3)
    submit(office.b, disputed, (), stars=3)
    assert open_after(5) == (1, [0, 1])
    wait_until(lambda: project.queue(office.c) == [disputed])

    submit(office.c, disputed, ("bites",))
    assert open_after(6) == (0, [0, 0])
    assert project.status()["statuses"]["agreed"] == 2
    wait_until(lambda: project.tasks()[disputed]["is_labeled"])
